"""The site as static files."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..files import check_output_folder, write_bytes
from ..progress import Say
from ..registry.catalogue import Catalogue
from ..registry.stores import FolderStore
from ..reports.rendering import static_files
from ..rule import ROWS, TABLE
from ..web.answers import listing
from ..web.pages import Pages
from ..web.urls import Urls
from .releases import publish_release


class _Folder(FolderStore):
    def write(self, release: str, path: str, content: bytes, permanent: bool = True) -> None:
        write_bytes(Path(self.where(release, path)), content)


def write_mirror(source: Catalogue, folder: Path, base_url: str | None, say: Say) -> None:
    check_output_folder(folder)
    releases = folder / "models"
    releases.mkdir(parents=True, exist_ok=True)
    for release in source.releases.values():
        publish_release(release, _Folder(releases), say)
    catalogue = Catalogue(releases, served=True)  # with the releases that were there before
    pages, top = Pages(catalogue), Urls.mirrored(base_url, "")
    site: dict[str, Callable[[Urls], str]] = {"": pages.form, "method/": pages.method}
    if pages.findings:
        site["evidence/"] = pages.evidence
    answers = []
    for model in catalogue.models:
        entry, release_name = model.entry, model.release.name
        site[top.card(model)] = partial(
            pages.card, models=catalogue.in_domain(entry.domain, release_name)
        )
        wishes = [(row, None) for row in ROWS if entry.domain in TABLE]
        for samples, k in [*wishes, *((None, size) for size in entry.sizes)]:
            choice = catalogue.select(entry.domain, samples, k, entry.method, release_name)
            page = top.result(model, samples, k)
            site[page] = partial(pages.result, choice=choice)
            # The form's script picks the last answer whose from_samples is not above the user's.
            least = 1 if samples == ROWS[0] else samples
            answers.append(choice.record() | {"from_samples": least, "page": page})
    files = {
        f"{path}index.html": page(Urls.mirrored(base_url, path)) for path, page in site.items()
    }
    files["answers.json"] = json.dumps(answers)
    files["api/v1/models"] = listing(
        catalogue, top if base_url else Urls("", "../..")
    ).model_dump_json()
    files[".nojekyll"] = ""
    contents = {path: text.encode() for path, text in files.items()}
    contents |= {f"static/{name}": content for name, content in static_files().items()}
    for path, content in contents.items():
        write_bytes(folder / path, content)
    say(f"Wrote {len(site)} pages to {folder}.")
