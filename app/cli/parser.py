"""Commands and their options."""

import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..choices import BASELINES, BERT, NETWORKS, PRECISIONS
from ..version import __version__

_PEOPLE = "a file of texts or embeddings, or a folder of documents"


def _setting(
    parser: ArgumentParser, flag: str, text: str, default: Any = None, **more: Any
) -> None:
    """An option that an environment variable can also set."""
    variable = "FEWDIMS_" + flag.removeprefix("--").upper().replace("-", "_")
    value = os.environ.get(variable) or default
    if more.get("action") == "store_true":
        value = str(value).lower() in ("1", "true", "yes")
    shown = "" if default is None else f"default {default}; "
    parser.add_argument(flag, default=value, help=f"{text} ({shown}{variable})", **more)


def _between(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be a whole number from {least} to {most}")
        return int(text)

    return number


def _models(parser: ArgumentParser) -> None:
    _setting(parser, "--models", "a model folder or s3://BUCKET/PREFIX, in place of ours")


def _base_url(parser: ArgumentParser) -> None:
    _setting(parser, "--base-url", "the public address, such as https://example.org/fewdims")


def _choice(parser: ArgumentParser, required: bool = True) -> None:
    add = parser.add_argument
    add("--domain", required=required, help="demographics, personality, mental-health or your own")
    add("--samples", help="your number of labelled people; with a file, they are counted")
    add("--k", help="a number of dimensions, in place of the paper's rule")
    add("--method", help="pca (the paper's, and the default), guided, named, or your own")
    add("--release", help="a release such as v1 (default: the newest)")
    _models(parser)


def _files(parser: ArgumentParser, what: str, output: str) -> None:
    parser.add_argument("data", metavar="INPUT", type=Path, help=what)
    parser.add_argument("-o", "--output", type=Path, required=True, help=output)
    add = parser.add_argument_group("reading").add_argument
    add("--id-column", help="the column that names people, or 'none' if each row is a person")
    add("--text-column", action="append", help="a column of texts; repeatable")
    add("--missing", action="append", help="a code for no answer, such as -99, or mood=9")
    add("--real", action="append", help="a value that looks like a code or a slip, but is real")
    add("--sheet", help="the Excel sheet")
    add("--encoding", help="of text files, if not UTF-8 or Western European")
    parser.add_argument("--quiet", action="store_true", help="print errors only")


def _input(parser: ArgumentParser, what: str, output: str) -> None:
    _files(parser, what, output)
    add = parser.add_argument_group("embedding").add_argument
    add("--encoder", help="a Hugging Face encoder or a local folder, in place of the default")
    add("--layer", type=int, help="the hidden state to take (usually the second-to-last)")
    add("--precision", choices=PRECISIONS, help="fast (the default), or exact for plain float32")
    add("--scheduler", metavar="ADDRESS", help="embed on this Dask cluster")
    add("--no-cache", dest="cache", action="store_false", help="keep no vectors on disk")


def _people(parser: ArgumentParser, what: str, output: str) -> None:
    _input(parser, what, output)
    parser.add_argument("--only", action="append", metavar="COLUMN=VALUE", help="rows to keep")


def _outcomes(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("outcomes").add_argument
    add("--outcomes", type=Path, help="a table with one row a person")
    add("--outcome", action="append", help="a column to use; repeatable (default: all)")
    add("--outcomes-id-column", help="that table's id column, if it has another name")
    add("--outcomes-sheet", help="that table's Excel sheet")
    add("--categorical", action="append", help="a column whose numbers are classes")


def _other_people(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--other-people",
        action=BooleanOptionalAction,
        help="none of these people guided a model that has no record of its people",
    )


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="fewdims",
        description="Pretrained reductions of RoBERTa embeddings for studies with few people.",
    )
    parser.add_argument("--version", action="version", version=f"fewdims {__version__}")
    group = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> ArgumentParser:
        return group.add_parser(name, help=text, description=text)

    table = "a .csv, .tsv, .parquet or .npz file"

    serve = command("serve", "Run the website and the API.")
    _setting(serve, "--host", "the address to listen on", "127.0.0.1")
    _setting(serve, "--port", "the port", 8000, type=_between(0, 65535))
    _setting(serve, "--workers", "processes", 1, type=_between(1, 256))
    _models(serve)
    _base_url(serve)
    _setting(serve, "--download-url", "redirect downloads to this published bucket or CDN")
    _setting(serve, "--max-people", "people in one upload", 50_000, type=_between(1, 10**7))
    _setting(serve, "--max-megabytes", "size of one upload", 1000, type=_between(1, 10**5))
    _setting(serve, "--access-log", "log each method, path and status", action="store_true")
    _setting(serve, "--analyze", "add the page that takes texts", action="store_true")
    _setting(serve, "--keep-minutes", "how long it keeps results", 1440, type=_between(1, 10**6))

    recommend = command("recommend", "Say how many dimensions to use, and list the downloads.")
    _choice(recommend)
    recommend.add_argument("--json", action="store_true", help="print the API's answer")
    _base_url(recommend)

    _people(
        command("embed", "Turn texts into one embedding a person."),
        "a file of texts, or a folder of documents",
        table,
    )

    reduce = command("reduce", "Turn texts or embeddings into features.")
    _people(reduce, _PEOPLE, table)
    _choice(reduce)

    evaluate = command("evaluate", "Measure how well the texts predict your outcomes.")
    _people(evaluate, _PEOPLE, "a folder for report.html and the tables")
    evaluate.add_argument(
        "--plan", type=Path, metavar="FILE", help="a plan.toml to run; other options override it"
    )
    _choice(evaluate, required=False)
    _other_people(evaluate)
    _outcomes(evaluate)
    # None of these has a default here, since that would override the plan.
    add = evaluate.add_argument_group("analyses").add_argument
    add("--control", action="append", metavar="COLUMN", help="what language should add to")
    add("--by", metavar="COLUMN", help="give accuracy and bias in each of its groups")
    add(
        "--cluster", metavar="COLUMN|none", help="such as the school; none says not to look for one"
    )
    add(
        "--repeated",
        action=BooleanOptionalAction,
        help="each row has its own outcome, as in a diary",
    )
    add("--scale", action="append", metavar="NAME=ITEM,-ITEM", help="an outcome that sums items")
    add(
        "--labels",
        action="append",
        metavar="NAME=LABEL,LABEL",
        help="rating labels, lowest first; or with numbers, as in mood=never=0,often=1",
    )
    add("--range", action="append", metavar="NAME=LOW,HIGH", help="the answers that were on offer")
    add("--like", action="append", metavar="OUTCOME=CONSTRUCT", help="such as phq9=depression")
    add(
        "--explain",
        action=BooleanOptionalAction,
        help="also write the words behind it, in a private file",
    )
    add("--draws", type=int, help="also give the curves by dimensions, from this many samples")
    add("--seed", type=int, help="of the folds and samples (default 0)")
    add(
        "--disattenuate",
        nargs=2,
        type=float,
        metavar=("TEXTS", "OUTCOME"),
        help="also give r corrected for these two reliabilities",
    )
    add = evaluate.add_argument_group("comparing").add_argument
    add(
        "--compare",
        nargs="*",
        type=str.lower,
        choices=BASELINES,
        metavar="BASELINE",
        help=f"also try these ways to learn (default: all): {', '.join(BASELINES)}",
    )
    add("--compare-draws", type=_between(1, 10), help="samples of 50 (default 4)")
    add("--compare-encoder", help="a BERT-like encoder for the baselines that train one")
    add("--vectors", type=Path, metavar="FILE", help="for word2vec")

    predict = command("predict", "Apply a saved predictor to new people.")
    _people(predict, _PEOPLE, "a .csv, .tsv or .parquet file")
    add = predict.add_argument
    add("--predictor", required=True, metavar="FILE|URL", help="a report's folder or predictor")
    add("--scale", action="append", metavar="NAME=ITEM,-ITEM", help="an outcome that sums items")
    _other_people(predict)
    _outcomes(predict)

    fit = command("fit", "Fit a reduction on a corpus of your own.")
    _people(fit, _PEOPLE, "a model folder; each fit adds a release to it")
    add = fit.add_argument
    add("--domain", required=True, help="a name for your domain")
    add("--method", default="pca", help="pca (the default), guided, fa, nmf or autoencoder")
    add("--k", help="the number of dimensions, for fa, nmf and autoencoder")
    add(
        "--study",
        nargs=2,
        action="append",
        type=Path,
        metavar=("PEOPLE", "OUTCOMES"),
        help="an earlier study that guides --method guided; repeatable",
    )
    _outcomes(fit)

    classify = command("classify", "Sort texts into classes, from a few examples of each.")
    _input(classify, "a file with one text a row", "a .csv, .tsv or .parquet file")
    add = classify.add_argument
    add("--examples", type=Path, required=True, help="a file with a text and a label on each row")
    add("--label-column", help="its column of labels")
    add("--examples-text-column", action="append", help="its texts, if named otherwise")
    add("--examples-sheet", help="its Excel sheet, if named otherwise")
    add("--no-names", dest="names", action="store_false", help="do not use labels as examples")
    add("--relation", type=Path, metavar="FILE", help="use this network from fewdims train")

    train = command("train", "Train a Relation Network for classify, on many classes.")
    _files(train, "a file with a text and a label on each row", "a .safetensors file")
    add = train.add_argument
    add("--label-column", help="its column of labels")
    add("--network", choices=NETWORKS, help="how BERT is read (default pooled)")
    add("--shares", help="of the classes, to train, validate and test on (default 50/20/30)")
    add("--ways", type=_between(2, 100), help="classes in an episode (default 5)")
    add("--shots", type=_between(1, 100), help="examples of each (default 2)")
    add("--episodes", type=_between(1, 10**6), help="how many to train on")
    add("--seed", type=_between(0, 2**32 - 1), help="of the split and the training")
    add("--encoder", help=f"a BERT-like encoder or a local folder (default {BERT})")

    importing = command("import", "Turn a DLATK reduction pickle into a model folder.")
    importing.add_argument("data", metavar="INPUT", type=Path, help="a DLATK reduction pickle")
    importing.add_argument("--domain", required=True, help="a name for its domain")
    importing.add_argument("-o", "--output", type=Path, required=True, help="a model folder")

    publish = command("publish", "Write the site to a folder, or the releases to S3.")
    publish.add_argument("target", help="a folder, or s3://BUCKET/PREFIX")
    _models(publish)
    _base_url(publish)
    return parser
