"""What each command does: call one library function, and present the result."""

import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..ladder import RUNGS

if TYPE_CHECKING:
    from ..jobs.inputs import Labels, Options
    from ..progress import Say
    from ..registry.catalogue import Catalogue, Wanted
    from ..tables.source import Source


def _say(given: Namespace) -> "Say":
    return (lambda _: None) if getattr(given, "quiet", False) else partial(print, file=sys.stderr)


def _catalogue(given: Namespace, served: bool = False) -> "Catalogue":
    from ..registry.catalogue import Catalogue

    return Catalogue(given.models, served)


def _source(given: Namespace, path: Path | None = None) -> "Source":
    from ..tables.source import Source

    columns = tuple(given.text_column)
    return Source(path or given.input, given.id_column, columns, given.sheet, given.encoding)


def _labels(given: Namespace, path: Path) -> "Labels":
    from ..jobs.inputs import Labels
    from ..tables.source import Source

    source = Source(
        path,
        given.outcomes_id_column,
        tuple(given.outcome),
        given.outcomes_sheet,
        given.encoding,
        id_option="--outcomes-id-column",
    )
    return Labels(source, tuple(given.categorical), tuple(given.missing))


def _options(given: Namespace) -> "Options":
    from ..jobs.inputs import Options

    cache, progress = not given.no_cache, not given.quiet
    return Options(given.encoder, given.layer, given.precision, cache, given.scheduler, progress)


def _wanted(given: Namespace) -> "Wanted":
    from ..registry.catalogue import Wanted

    return Wanted(given.domain, given.samples, given.k, given.method, given.release)


def serve(given: Namespace) -> None:
    """Run the website and the API."""
    from ..web.server import serve
    from ..web.settings import Settings

    settings = Settings(**{name: getattr(given, name) for name in Settings.__annotations__})
    serve(settings, given.host, given.port, given.workers)


def recommend(given: Namespace) -> None:
    """Say how many dimensions to use, and list the downloads."""
    from ..web.answers import recommended
    from ..web.settings import clean_url
    from ..web.urls import Urls

    choice = _catalogue(given).choose(
        given.domain, given.samples, given.k, given.method, given.release
    )
    site = clean_url(given.base_url, "--base-url") if given.base_url else ""
    answer = recommended(choice, Urls("/", site))
    if given.json:
        print(answer.model_dump_json(indent=2))
        return
    print(f"k = {choice.k}. {choice.reason}")
    if answer.downloads and not site:
        print("Its downloads, at these paths of fewdims serve:")
    for name, download in answer.downloads.items():
        print(f"  {name:<7}{download.url}")


def embed(given: Namespace) -> None:
    """Turn texts into one embedding a person."""
    from ..jobs.features import embed_file

    embed_file(_source(given), given.output, _options(given), _say(given))


def reduce(given: Namespace) -> None:
    """Turn texts or embeddings into features."""
    from ..jobs.features import reduce_file

    source, catalogue = _source(given), _catalogue(given)
    reduce_file(source, given.output, catalogue, _wanted(given), _options(given), _say(given))


def evaluate(given: Namespace) -> None:
    """Measure how well the texts predict your outcomes."""
    from ..jobs.evaluating import Design, evaluate_file
    from ..ladder.comparing import Comparison

    if not given.outcomes:  # a survey has its scores beside its texts
        if not given.outcome:
            raise InputError("Give --outcomes FILE, or name columns of the input with --outcome.")
        given.outcomes, given.outcomes_sheet = given.input, given.outcomes_sheet or given.sheet
        given.outcomes_id_column = given.outcomes_id_column or given.id_column
    options = {name: getattr(given, f"compare_{name}") for name in ("draws", "vectors", "encoder")}
    options = {name: value for name, value in options.items() if value}
    asked = given.compare is not None or options
    comparison = Comparison(tuple(given.compare or RUNGS), **options) if asked else None
    evaluate_file(
        _source(given),
        _labels(given, given.outcomes),
        Design(given.draws, given.seed, given.disattenuate, comparison),
        given.output,
        _catalogue(given),
        _wanted(given),
        _options(given),
        _say(given),
    )


def fit(given: Namespace) -> None:
    """Fit a reduction on a corpus of your own."""
    from ..jobs.fitting import Recipe, fit_file

    pairs = [*given.study, *([(given.input, given.outcomes)] if given.outcomes else [])]
    studies = [(_source(given, people), _labels(given, outcomes)) for people, outcomes in pairs]
    recipe = Recipe(given.domain, given.method, given.k, studies)
    fit_file(_source(given), recipe, given.output, _options(given), _say(given))


def classify(given: Namespace) -> None:
    """Sort texts into classes, from a few examples of each."""
    from ..jobs.classifying import Coding, classify_file

    labelled = _source(given, given.examples)
    columns, sheet = tuple(given.examples_text_column), given.examples_sheet
    labelled = replace(labelled, columns=columns or labelled.columns, sheet=sheet or labelled.sheet)
    coding = Coding(labelled, given.label_column, not given.no_names, given.relation)
    classify_file(_source(given), coding, given.output, _options(given), _say(given))


def train(given: Namespace) -> None:
    """Train a Relation Network for classify, on many labelled classes."""
    from ..jobs.inputs import Options
    from ..jobs.training import Plan, train_file

    plan = Plan(**{name: value for name in Plan.__annotations__ if (value := getattr(given, name))})
    options = Options(given.encoder, progress=not given.quiet)
    train_file(_source(given), given.label_column, plan, given.output, options, _say(given))


def import_(given: Namespace) -> None:
    """Turn a DLATK reduction pickle into a model folder."""
    from ..jobs.fitting import import_file

    import_file(given.input, given.domain, given.output, _say(given))


def publish(given: Namespace) -> None:
    """Write the site to a folder, or the releases to an S3 bucket."""
    from ..publishing import publish

    publish(_catalogue(given, served=True), given.target, given.base_url, _say(given))
