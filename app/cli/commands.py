"""What each command does. Most only call the library's function of the same name."""

import sys
from functools import partial
from importlib import import_module
from typing import Any


def run(command: str, options: dict[str, Any]) -> None:
    own: dict[str, Any] = {"serve": _serve, "recommend": _recommend, "publish": _publish}
    name = "import_pickle" if command == "import" else command
    function = own.get(command) or getattr(import_module("fewdims"), name)
    function(**{name: value for name, value in options.items() if value is not None})


def _serve(host: str, port: int, workers: int, **settings: Any) -> None:
    from ..web.server import serve
    from ..web.settings import Settings

    serve(Settings(**settings), host, port, workers)


def _recommend(json: bool, base_url: str = "", **request: Any) -> None:
    from ..registry.catalogue import ModelRequest
    from ..reports.learners import plan_lines
    from ..reports.suite import suite_results
    from ..web.answers import recommended
    from ..web.settings import clean_url
    from ..web.urls import Urls

    selected = (asked := ModelRequest(**request)).select()
    urls = Urls("/", base_url and clean_url(base_url, "--base-url"))
    answer = recommended(selected, urls, suite_results(asked.catalogue)[1])
    if json:
        print(answer.model_dump_json(indent=2))
        return
    print(f"k = {selected.k}. {selected.reason}")
    if answer.expected:
        print(*plan_lines(answer.expected), sep="\n")
    if answer.downloads and not base_url:
        print("Its downloads, at these paths of fewdims serve:")
    for name, download in answer.downloads.items():
        print(f"  {name:<7}{download.url}")


def _publish(target: str, models: str | None = None, base_url: str | None = None) -> None:
    from ..publishing import publish
    from ..registry.catalogue import Catalogue

    publish(Catalogue(models, served=True), target, base_url, partial(print, file=sys.stderr))
