"""The API's JSON, which the command line and the mirror also give."""

from pydantic import BaseModel, Field

from ..embedding.encoder import Encoder
from ..registry.catalogue import Catalogue, SelectedModel
from ..registry.manifest import Construct
from ..registry.terms import terms_of
from ..reports.learners import Forecast, plan
from ..reports.suite import SuiteResults
from .urls import Urls


class Setting(BaseModel):
    when: str
    field: str
    value: str | None


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, and what is allowed.")
    remedies: list[Setting] = Field([], description="The fields that would mend it.")
    candidates: list[str] = Field([], description="The values to choose from.")


class Download(BaseModel):
    url: str = Field(description="The permanent link.")
    sha256: str
    bytes: int


class ModelAnswer(BaseModel):
    release: str
    domain: str
    method: str
    samples: int | None
    recommended_k: int | None = Field(description="The paper's figure; null if you gave k.")
    k: int = Field(description="The size served: the least on offer that is at least that.")
    reason: str


class Recommended(ModelAnswer):
    card: str = Field(description="The model card.")
    downloads: dict[str, Download] = Field(description="By format.")
    terms: str
    constructs: list[Construct] = Field(description="The rows of a named matrix.")
    expected: Forecast | None = Field(
        description="What public outcomes reached with as many people."
    )


class Listed(BaseModel):
    release: str
    domain: str
    method: str
    encoder: Encoder
    people: int = Field(description="How many people it was fitted on.")
    sizes: list[int]
    card: str
    downloads: dict[str, Download] = Field(description="By file name.")


class Listing(BaseModel):
    releases: list[str] = Field(description="Newest first.")
    models: list[Listed]


def recommended(choice: SelectedModel, urls: Urls, learners: SuiteResults | None) -> Recommended:
    downloads = {
        name: {"url": urls.absolute(urls.file(choice.model, file))} | vars(checksum)
        for name, (file, checksum) in choice.downloads().items()
    }
    card = urls.absolute(urls.card(choice.model))
    entry = choice.model.entry
    expected = learners and choice.samples and plan(learners, entry.domain, choice.samples)
    about = {"terms": terms_of(choice.model), "constructs": entry.constructs, "expected": expected}
    return Recommended.model_validate(
        choice.record() | about | {"card": card, "downloads": downloads}
    )


def listing(catalogue: Catalogue, urls: Urls) -> Listing:
    return Listing(
        releases=list(catalogue.releases),
        models=[
            Listed(
                **model.entry.model_dump(include={"domain", "method", "people", "sizes"}),
                release=model.release.name,
                encoder=model.release.manifest.encoder,
                card=urls.absolute(urls.card(model)),
                downloads={
                    file: Download(url=urls.absolute(urls.file(model, file)), **vars(checksum))
                    for file, checksum in model.entry.downloads.items()
                },
            )
            for model in catalogue.models
        ],
    )
