"""The query that picks a matrix."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field, WithJsonSchema

from ..registry.catalogue import Catalogue, Choice

# Kept as typed, so that the catalogue's own errors, which list what is allowed, are the only ones.
Count = Annotated[str, WithJsonSchema({"type": "integer", "minimum": 1})]


class Wish(BaseModel):
    domain: str = Field(
        "",
        description="demographics, personality or mental-health, in any letter case. Required.",
        examples=["personality"],
    )
    samples: Count = Field("", description="Your number of labelled people.", examples=[200])
    k: Count = Field("", description="A number of dimensions, in place of samples.")
    method: str = Field(
        "", description="pca (the paper's, and the default) or guided.", examples=["pca"]
    )
    release: str = Field("", description="A release such as v1. The newest by default.")


def choose(catalogue: Catalogue, query: Mapping[str, str]) -> Choice:
    samples, k, release = (query.get(name) or None for name in ("samples", "k", "release"))
    return catalogue.choose(query.get("domain", ""), samples, k, query.get("method"), release)
