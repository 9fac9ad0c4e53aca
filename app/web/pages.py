"""The pages, as text. The service and the static mirror both render them here."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from itertools import accumulate
from typing import Any

from markupsafe import escape

from ..embedding.encoder import ROBERTA
from ..embedding.fingerprint import HOW_TO_EMBED
from ..errors import InputError
from ..reduction.methods import METHODS
from ..reduction.transform import Reduction
from ..registry.catalogue import Catalogue, SelectedModel
from ..registry.formats import FORMATS
from ..registry.manifest import permanent_path
from ..registry.release import Model
from ..registry.terms import corpus_links, terms_of
from ..reports.evidence import page_values
from ..reports.learners import TITLES, plan
from ..reports.methods import methods_paragraph, model_record
from ..reports.plots import Plot, Series, line_plot
from ..reports.rendering import render
from ..reports.suite import suite_results
from ..rule import ROWS, TABLE, domain_name
from .urls import Urls

SNIPPETS = {
    "python": "Python",
    "numpy": "Python, with numpy alone",
    "r": "R",
    "dlatk": "DLATK",
    "curl": "curl",
}
_METHOD_LABELS = {"pca": "PCA (paper)", "guided": "Guided", "named": "Named constructs"}
# Result pages of one row of the table differ only in these, so the rest is rendered once.
_SAMPLES, _REASON, _PLAN, _CITATION = "~samples~", "~reason~", "~plan~", "~citation~"


class Pages:
    def __init__(self, catalogue: Catalogue, analyze: bool = False) -> None:
        self.catalogue, self._analyze = catalogue, analyze
        self.study, self.learners = suite_results(catalogue)
        methods = sorted(
            {model.entry.method for model in catalogue.models}, key=list(METHODS).index
        )
        self._labels = {name: _METHOD_LABELS.get(name, METHODS[name].title) for name in methods}
        self._result = lru_cache(maxsize=512)(self._render_result)

    def page(
        self, template: str, urls: Urls, kept: Mapping[str, str] | None = None, **values: Any
    ) -> str:
        """Links to results stay with the method and the release that are `kept`."""
        catalogue, method, release = (
            self.catalogue,
            (kept or {}).get("method"),
            (kept or {}).get("release"),
        )

        def model_of(domain: str) -> Model:
            with suppress(InputError):
                return catalogue.model(domain, method, release or None)
            return catalogue.model(domain)

        def result_link(
            model: Model, samples: int | str | None = None, k: int | None = None
        ) -> str:
            latest = catalogue.model(model.entry.domain, model.entry.method) is model
            return urls.link(urls.result(model, samples, k, latest and not release))

        shared = {"urls": urls, "analyze": self._analyze, "rows": ROWS, "table": TABLE}
        shared |= {"newest": {domain: model_of(domain) for domain in catalogue.domains}}
        shared |= {"result_link": result_link, "has_evidence": bool(self.study)}
        shared |= {"permanent_path": permanent_path, "how_to_embed": HOW_TO_EMBED}
        return render(template, **shared, method_labels=self._labels, **values)

    def form(self, urls: Urls, typed: Mapping[str, str] | None = None, error: str = "") -> str:
        values = dict.fromkeys(("domain", "samples", "k", "method", "release"), "") | dict(
            typed or {}
        )
        values |= {name: domain_name(values[name]) for name in ("domain", "method")}
        cards = {(m.entry.domain, m.release.name): m for m in reversed(self.catalogue.models)}
        return self.page(
            "home.html", urls, values, typed=values, error=error, cell=None, cards=cards
        )

    def result(self, urls: Urls, selected: SelectedModel, release: str = "") -> str:
        """`release` is one that the visitor asked for."""
        model, samples, rule = selected.model, selected.samples, selected.recommendation
        if self.catalogue.model(model.entry.domain, model.entry.method) is not model:
            release = model.release.name
        page = self._result(urls, model, selected.k, rule and rule.row, bool(samples), release)
        found = samples and self.learners and plan(self.learners, model.entry.domain, samples)
        record, link = (
            model_record(selected),
            urls.absolute(urls.file(model, selected.downloads()["npz"][0])),
        )
        citation = methods_paragraph(
            {"encoder": asdict(model.encoder), "link": urls.citable and link}, [record]
        )
        parts = {
            _SAMPLES: str(samples or ""),
            _REASON: escape(selected.reason),
            _CITATION: escape(citation),
        }
        parts[_PLAN] = render("plan.html", plan=found, samples=samples, titles=TITLES)
        for mark, text in parts.items():
            page = page.replace(mark, text)
        return page

    def _render_result(
        self, urls: Urls, model: Model, k: int, row: int | None, counted: bool, release: str
    ) -> str:
        entry, downloads = model.entry, SelectedModel(model, k, None).downloads()
        files = {
            name: {"name": file, "path": urls.file(model, file), "main": name == "npz"}
            | vars(checksum)
            for name, (file, checksum) in downloads.items()
        }
        values = {"model": model, "k": k, "files": files, "row": row}
        study = self.study if row and not model.release.own else None
        others = reversed(self.catalogue.in_domain(entry.domain, release or None))
        usable = SNIPPETS if model.encoder == ROBERTA else {"python", "r", "curl"}
        chose_k = not (row or entry.constructs)
        typed = {"domain": entry.domain, "samples": _SAMPLES, "k": str(k) * chose_k}
        typed |= {"method": entry.method, "release": release}
        return self.page(
            "result.html",
            urls,
            typed,
            **values,
            typed=typed,
            samples=_SAMPLES if counted else None,
            chose_k=chose_k,
            error="",
            reason=_REASON,
            plan=_PLAN,
            citation=_CITATION,
            method=METHODS[entry.method].title,
            terms=terms_of(model),
            cell=row and (entry.domain, row),
            formats=FORMATS,
            others={
                m.entry.method: m
                for m in others
                if m.entry.method != entry.method and (k in m.entry.sizes or m.entry.constructs)
            },
            curve=row and study and study.curve(entry.domain, row, k, entry.method),
            gain=row and study and study.gain(entry.domain, row),
            snippets={
                name: (title, render(f"snippets/{name}.txt", urls=urls, **values))
                for name, title in SNIPPETS.items()
                if name in usable
            },
        )

    def card(self, urls: Urls, models: list[Model]) -> str:
        release, domain = models[0].release.name, models[0].entry.domain
        models = [model for model in models if model.release.name == release]
        address = urls.absolute if urls.known else urls.link
        metadata = {
            "@context": "https://schema.org",
            "@type": "Dataset",
            "name": f"fewdims {release}: {domain}",
            "description": (
                f"Matrices that reduce {models[0].release.manifest.encoder} embeddings of people's "
                f"texts to fewer dimensions, for research in the domain {domain}."
            ),
            "url": address(urls.card(models[0])),
            "version": release,
            "conditionsOfAccess": " ".join(f"{m.entry.method}: {terms_of(m)}" for m in models),
            "citation": "https://doi.org/10.18653/v1/2021.naacl-main.357",
            "distribution": [
                {
                    "@type": "DataDownload",
                    "contentUrl": address(urls.file(model, file)),
                    "contentSize": f"{checksum.bytes} B",
                    "sha256": checksum.sha256,
                }
                for model in models
                for file, checksum in model.entry.downloads.items()
            ],
        }
        return self.page(
            "card.html",
            urls,
            models={model.entry.method: model for model in models},
            first=models[0],
            terms_of=terms_of,
            links=corpus_links(),
            methods=METHODS,
            formats=FORMATS,
            metadata=metadata,
            is_roberta=models[0].release.manifest.encoder == ROBERTA,
            variance=next((_variance(m) for m in models if m.entry.method == "pca"), None),
        )

    def method(self, urls: Urls) -> str:
        return self.page("method.html", urls, cell=None)

    def evidence(self, urls: Urls) -> str:
        assert self.study
        releases = [name for name, release in self.catalogue.releases.items() if release.evidence]
        return self.page(
            "evidence.html", urls, releases=releases, **page_values(self.study, self.learners)
        )

    def api(self, urls: Urls, schema: Mapping[str, Any]) -> str:
        return self.page("api.html", urls, schema=schema)


def _variance(model: Model) -> Plot:
    basis = model.basis
    assert isinstance(basis, Reduction)
    shares = list(accumulate(basis.variance.astype(float) / len(basis.mean)))
    ks = sorted({k for k in (1, 2, 4, 8, *model.entry.sizes) if k <= len(shares)})
    return line_plot(
        "Variance that the first k components explain",
        [Series("standardised embeddings", {k: shares[k - 1] for k in ks})],
        "dimensions (k)",
        "share of variance",
        x_ticks=ks[::2],
        y_format="{:.0%}".format,
    )
