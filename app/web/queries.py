"""The query that picks a matrix."""

from typing import Annotated

from pydantic import BaseModel, Field, WithJsonSchema

from ..registry.catalogue import Catalogue, ModelRequest, SelectedModel
from ..registry.stores import Location

# Kept as typed, so that the catalogue's own errors, which list what is allowed, are the only ones.
Count = Annotated[str, WithJsonSchema({"type": "integer", "minimum": 1})]


class ModelQuery(BaseModel):
    domain: str = Field(
        "",
        description="demographics, personality or mental-health, in any letter case. Required.",
        examples=["personality"],
    )
    samples: Count = Field("", description="Your number of labelled people.", examples=[200])
    k: Count = Field("", description="A number of dimensions, in place of samples.")
    method: str = Field(
        "", description="pca (the paper's, and the default), guided or named.", examples=["pca"]
    )
    release: str = Field("", description="A release such as v1. The newest by default.")

    def request(self, models: Location = None) -> ModelRequest:
        given = {
            name: getattr(self, name) or None for name in ("samples", "k", "method", "release")
        }
        return ModelRequest(self.domain, **given, models=models)

    def select(self, catalogue: Catalogue, people: int | None = None) -> SelectedModel:
        return self.request().select_from(catalogue, people)
