"""The site as static files."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ..errors import InputError
from ..files import check_output_folder, write_bytes, write_together
from ..progress import Say
from ..registry.catalogue import Catalogue
from ..registry.stores import FolderStore
from ..reports.rendering import static_files
from ..rule import ROWS, TABLE
from ..web.answers import listing
from ..web.pages import Pages
from ..web.urls import Urls
from .releases import publish_release

_ANSWERS = "answers.json"


class _Folder(FolderStore):
    def write(self, release: str, path: str, content: bytes, permanent: bool = True) -> None:
        write_bytes(Path(self.where(release, path)), content)


def _check_ours(folder: Path, paths: Iterable[str]) -> None:
    """A page of ours says so in its title. The other files are ours if the answers are."""

    def says(path: str, mark: bytes) -> bool:
        return (folder / path).is_file() and mark in (folder / path).read_bytes()

    mirrored = says(_ANSWERS, b'"from_samples"')
    for path in paths:
        ours = says(path, "· fewdims</title>".encode()) if path.endswith(".html") else mirrored
        if not ours and (folder / path).exists() and (folder / path).stat().st_size:
            raise InputError(
                f"{folder / path} was not written by fewdims, and would be replaced. Move it, or "
                "publish to a folder of its own."
            )


def write_mirror(source: Catalogue, folder: Path, base_url: str | None, say: Say) -> None:
    check_output_folder(folder)
    _check_ours(folder, ["index.html", _ANSWERS])  # before the long work too
    releases = folder / "models"
    releases.mkdir(parents=True, exist_ok=True)
    for release in source.releases.values():
        publish_release(release, _Folder(releases), say)
    files = _site(Catalogue(releases, served=True), base_url)  # with the releases from before
    _check_ours(folder, files)
    write_together({folder / path: content for path, content in files.items()})
    say(f"Wrote {sum(path.endswith('.html') for path in files)} pages to {folder}.")


def _site(catalogue: Catalogue, base_url: str | None) -> dict[str, bytes]:
    pages, top = Pages(catalogue), Urls.mirrored(base_url, "")
    site: dict[str, Callable[[Urls], str]] = {"": pages.form, "method/": pages.method}
    if pages.study:
        site["evidence/"] = pages.evidence
    answers = []
    for model in catalogue.models:
        entry, release = model.entry, model.release.name
        site[top.card(model)] = partial(
            pages.card, models=catalogue.in_domain(entry.domain, release)
        )
        sizes = [(row, None) for row in ROWS if entry.domain in TABLE]
        for samples, k in [*sizes, *((None, size) for size in entry.sizes)]:
            selected = catalogue.select(entry.domain, samples, k, entry.method, release)
            page = top.result(model, samples, k)
            site[page] = partial(pages.result, selected=selected)
            # The form's script picks the last answer whose from_samples is not above the user's.
            least = 1 if samples == ROWS[0] else samples
            answers.append(selected.record() | {"from_samples": least, "page": page})
    files = {
        f"{path}index.html": page(Urls.mirrored(base_url, path)) for path, page in site.items()
    }
    files[_ANSWERS], files[".nojekyll"] = json.dumps(answers), ""
    files["api/v1/models"] = listing(
        catalogue, top if base_url else Urls("", "../..")
    ).model_dump_json()
    contents = {path: text.encode() for path, text in files.items()}
    return contents | {f"static/{name}": content for name, content in static_files().items()}
