"""The pages, as text. The service and the static mirror both render them here."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from markupsafe import Markup, escape

from ..embedding.encoder import ROBERTA
from ..embedding.fingerprint import HOW_TO_EMBED
from ..errors import InputError
from ..reduction.methods import METHODS
from ..reduction.transform import Reduction
from ..registry.catalogue import Catalogue, SelectedModel
from ..registry.formats import FORMATS
from ..registry.manifest import permanent_path
from ..registry.release import Model
from ..reports.evidence import page_values
from ..reports.plots import Series, line_plot
from ..reports.rendering import render
from ..reports.suite import SuiteResults
from ..rule import ROWS, TABLE, domain_name
from .urls import Urls

SNIPPETS = {
    "python": "Python",
    "numpy": "Python, with numpy alone",
    "r": "R",
    "dlatk": "DLATK",
    "curl": "curl",
}
# Result pages of one row of the table differ only in these, so the rest is rendered once.
_SAMPLES, _REASON = "\0samples", "\0reason"


class Pages:
    def __init__(self, catalogue: Catalogue, analyze: bool = False) -> None:
        self.catalogue, self._analyze = catalogue, analyze
        self.findings = {}
        for name, release in catalogue.releases.items():
            try:
                if release.evidence:
                    self.findings[name] = SuiteResults(release.evidence)
            except ValueError as error:
                raise InputError(f"The evidence.json of release {name} is damaged.") from error
        self._result = lru_cache(maxsize=512)(self._render_result)

    def page(self, template: str, urls: Urls, **values: Any) -> str:
        catalogue = self.catalogue
        newest = {domain: catalogue.model(domain) for domain in catalogue.domains}

        def result_link(model: Model, samples: int | None = None, k: int | None = None) -> str:
            latest = catalogue.model(model.entry.domain, model.entry.method) is model
            return urls.link(urls.result(model, samples, k, latest))

        shared = {
            "urls": urls,
            "newest": newest,
            "analyze": self._analyze,
            "rows": ROWS,
            "table": TABLE,
        }
        shared |= {"result_link": result_link, "has_evidence": bool(self.findings)}
        shared |= {"permanent_path": permanent_path, "how_to_embed": HOW_TO_EMBED}
        return render(template, **shared, **values)

    def form(self, urls: Urls, typed: Mapping[str, str] | None = None, error: str = "") -> str:
        values = dict.fromkeys(("domain", "samples", "k"), "") | dict(typed or {})
        values["domain"] = domain_name(values["domain"])
        return self.page("home.html", urls, typed=values, kept={}, error=error, cell=None)

    def result(self, urls: Urls, choice: SelectedModel) -> str:
        rule = choice.recommendation
        row = rule and (rule.row, rule.recommended_k)
        page = self._result(urls, choice.model, choice.k, row)
        samples = str(rule.samples if rule else "")
        return page.replace(_SAMPLES, samples, 1).replace(_REASON, escape(choice.reason), 1)

    def _render_result(self, urls: Urls, model: Model, k: int, row: tuple[int, int] | None) -> str:
        entry, downloads = model.entry, SelectedModel(model, k, None).downloads()
        files = {
            name: {"name": file, "path": urls.file(model, file)} | vars(checksum)
            for name, (file, checksum) in downloads.items()
        }
        values = {"model": model, "k": k, "files": files, "row": row and row[0]}
        values |= {"recommended_k": row and row[1], "method": METHODS[entry.method].title}
        findings = self.findings.get(model.release.name) if row else None
        others = self.catalogue.in_domain(entry.domain, model.release.name)
        usable = SNIPPETS if model.release.manifest.encoder == ROBERTA else {"python", "r", "curl"}
        return self.page(
            "result.html",
            urls,
            **values,
            typed={"domain": entry.domain, "samples": _SAMPLES, "k": "" if row else k},
            kept={} if entry.method == "pca" else {"method": entry.method},
            error="",
            reason=_REASON,
            cell=row and (entry.domain, row[0]),
            formats=FORMATS,
            others={m.entry.method: m for m in others if k in m.entry.sizes and m is not model},
            curve=row and findings and findings.curve(entry.domain, row[0], k, entry.method),
            gain=row and findings and findings.gain(entry.domain, row[0]),
            snippets={
                name: (title, render(f"snippets/{name}.txt", urls=urls, **values))
                for name, title in SNIPPETS.items()
                if name in usable
            },
        )

    def card(self, urls: Urls, models: list[Model]) -> str:
        release, domain = models[0].release.name, models[0].entry.domain
        metadata = {
            "@context": "https://schema.org",
            "@type": "Dataset",
            "name": f"fewdims {release}: {domain}",
            "description": (
                f"Matrices that reduce {models[0].release.manifest.encoder} embeddings of people's "
                f"texts to fewer dimensions, for research in the domain {domain}."
            ),
            "url": urls.absolute(urls.card(models[0])),
            "version": release,
            "conditionsOfAccess": models[0].release.manifest.terms,
            "citation": "https://doi.org/10.18653/v1/2021.naacl-main.357",
            "distribution": [
                {
                    "@type": "DataDownload",
                    "contentUrl": urls.absolute(urls.file(model, file)),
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
            methods=METHODS,
            formats=FORMATS,
            metadata=metadata,
            is_roberta=models[0].release.manifest.encoder == ROBERTA,
            variance=next((_variance(m) for m in models if m.entry.method == "pca"), None),
        )

    def method(self, urls: Urls) -> str:
        return self.page("method.html", urls, cell=None)

    def evidence(self, urls: Urls) -> str:
        release, findings = next(iter(self.findings.items()))
        return self.page("evidence.html", urls, release=release, **page_values(findings))

    def api(self, urls: Urls, schema: Mapping[str, Any]) -> str:
        return self.page("api.html", urls, schema=schema)


def _variance(model: Model) -> Markup:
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
