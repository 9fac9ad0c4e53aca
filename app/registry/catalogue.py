"""All the releases in a store, and the choice of a model and a k among them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ..errors import InputError, Remedy
from ..reduction.transform import Transform
from ..rule import TABLE, Recommendation, domain_name, parse_count, recommend
from .formats import FORMATS
from .manifest import Checksum
from .release import Model, Release
from .stores import Location, open_store


def release_order(name: str) -> list[int | str]:
    """`v10` is newer than `v9`."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


@dataclass(frozen=True)
class SelectedModel:
    model: Model
    k: int
    recommendation: Recommendation | None  # None if the user gave k, or the rows are constructs
    samples: int | None = None

    @property
    def reason(self) -> str:
        if self.constructs:
            return (
                "It has one row for each construct, whatever the sample size: "
                f"{', '.join(self.constructs)}."
            )
        return self.recommendation.reason if self.recommendation else "That is the k you asked for."

    @property
    def constructs(self) -> list[str]:
        return [construct.name for construct in self.model.entry.constructs]

    @property
    def columns(self) -> list[str]:
        return self.constructs or [f"f{number}" for number in range(self.k)]

    @property
    def features(self) -> str:
        return f"{self.model.entry.method}-{self.k}"

    def reduction(self) -> Transform:
        return self.model.reduction(self.k)

    def downloads(self) -> dict[str, tuple[str, Checksum]]:
        """For each format on offer, its file name and checksum."""
        entry = self.model.entry
        names = {name: kind.file(entry.method, self.k) for name, kind in FORMATS.items()}
        if not set(names.values()) <= set(entry.downloads):
            return {}
        return {name: (file, entry.downloads[file]) for name, file in names.items()}

    def checksums(self) -> dict[str, str]:
        npz = self.downloads().get("npz")
        basis = {"basis_sha256": self.model.entry.basis.sha256}
        return basis | ({"npz_sha256": npz[1].sha256} if npz else {})

    def record(self) -> dict[str, Any]:
        entry, rule = self.model.entry, self.recommendation
        return {
            "release": self.model.release.name,
            "domain": entry.domain,
            "method": entry.method,
            "samples": self.samples,
            "recommended_k": rule and rule.recommended_k,
            "k": self.k,
            "reason": self.reason,
        }


class Catalogue:
    """`served` keeps only the models that can be downloaded, and checks every file at once."""

    def __init__(self, location: Location = None, served: bool = False) -> None:
        self.store = open_store(location)
        releases = [Release(self.store, name) for name in self.store.releases()]
        releases.sort(key=lambda release: release_order(release.name), reverse=True)
        if not releases:
            raise InputError(f"There is no release with a manifest.json in {location}.")
        if len({release.name for release in releases}) < len(releases):
            raise InputError(f"Two folders in {location} hold releases of the same name.")
        self._served = served
        self.models = [m for r in releases for m in r.models if m.entry.downloads or not served]
        if not self.models:
            raise InputError(f"No model in {location} is one matrix, so none can be served.")
        self.releases = {model.release.name: model.release for model in self.models}
        if served:
            for release in self.releases.values():
                release.load()

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(model.entry.domain for model in self.models))

    def in_release(self, release: str | None = None) -> list[Model]:
        """With those of the release that it extends. With no release, every model."""
        if release is None:
            return self.models
        found = [name for name in self.releases if name == release]
        _require(found, "release", release, self.releases)
        within = (release, self.releases[release].manifest.extends)
        return [model for model in self.models if model.release.name in within]

    def in_domain(self, domain: str, release: str | None = None) -> list[Model]:
        models = self.in_release(release)
        name = domain_name(str(domain))
        in_domain = [model for model in models if model.entry.domain == name]
        _require(in_domain, "domain", domain, (model.entry.domain for model in models))
        return in_domain

    def model(self, domain: str, method: str | None = None, release: str | None = None) -> Model:
        """The newest model that fits. By default it is the paper's method, if that is there."""
        in_domain = self.in_domain(domain, release)
        if not method:
            return min(in_domain, key=lambda model: model.entry.method != "pca")
        found = [model for model in in_domain if model.entry.method == str(method).strip().lower()]
        _require(found, "method", method, (model.entry.method for model in in_domain))
        return found[0]

    def select(
        self,
        domain: str,
        samples: object = None,
        k: object = None,
        method: str | None = None,
        release: str | None = None,
    ) -> SelectedModel:
        model = self.model(domain, method, release)
        if samples is not None and k is not None:
            raise InputError(
                "Give the sample size or the dimensions, not both.",
                Remedy("To follow the paper", "k", ...),
            )
        samples = None if samples is None else parse_count(samples)
        if model.entry.constructs and k is None:
            return SelectedModel(model, model.entry.sizes[0], None, samples)
        if k is None:
            if samples is None:
                raise InputError(
                    "No size was given.",
                    Remedy("To follow the paper", "samples"),
                    Remedy("To choose the dimensions yourself", "k"),
                )
            if model.entry.domain not in TABLE:
                raise InputError(
                    f"The paper's table has no column for '{model.entry.domain}'.",
                    Remedy("To choose the dimensions yourself", "k"),
                    candidates=map(str, model.entry.sizes),
                )
            rule = recommend(model.entry.domain, samples, model.entry.sizes)
            return SelectedModel(model, rule.k, rule, samples)
        size = parse_count(k, "The number of dimensions")
        if self._served:
            on_offer = [size] if size in model.entry.sizes else []
            _require(on_offer, "k", size, map(str, model.entry.sizes))
        return SelectedModel(model, model.check_k(size), None)


@dataclass(frozen=True)
class ModelRequest:
    """Which reduction to use.

    domain : str
        "demographics", "personality", "mental-health", or one of your own.
    samples : int, optional
        Your number of labelled people, which chooses k. By default they are counted.
    k : int, optional
        A number of dimensions, in place of the paper's rule.
    method : str, optional
        "pca" (the paper's, and the default), "guided", "named", or one that you fitted.
    release : str, optional
        A release of the models, such as "v1". The newest by default.
    models : path or str, optional
        A model folder or s3://BUCKET/PREFIX, in place of the shipped models.
    """

    domain: str = ""
    samples: int | str | None = None
    k: int | str | None = None
    method: str | None = None
    release: str | None = None
    models: Location = None

    @property
    def counts_people(self) -> bool:
        return self.samples is None and self.k is None

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take it."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.models)

    def select(self, people: int | None = None) -> SelectedModel:
        return self.select_from(self.catalogue, people)

    def select_from(self, catalogue: Catalogue, people: int | None) -> SelectedModel:
        samples = people if self.counts_people else self.samples
        return catalogue.select(self.domain, samples, self.k, self.method, self.release)


def _require(found: list[Any], what: str, given: object, allowed: Iterable[str]) -> None:
    if not found:
        problem = f"There is no {what} {given!r}." if given else f"No {what} was given."
        raise InputError(problem, candidates=dict.fromkeys(allowed))
