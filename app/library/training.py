"""`fewdims.train`."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..choices import BERT, NETWORKS
from ..embedding.engines import resolve
from ..errors import InputError, Remedy, require_extra
from ..fewshot.episodes import PARTS, Episodes, parse_shares, share_out
from ..files import check_output_file
from ..plan.keywords import ByColumn, Names
from ..progress import Say
from ..tables.examples import Examples, read_examples
from ..tables.source import Source
from .columns import Columns
from .datatypes import Data
from .embeddings import versions
from .feedback import Feedback, Watcher
from .parameters import documented
from .reading import paths

_SHARES = "50/20/30"
_MIN_CLASSES = 2  # in each part, since an episode is a choice between classes


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """How a Relation Network is trained. The fields are the keywords of `train`."""

    network: str = "pooled"
    shares: str | None = None
    ways: int = 5
    shots: int = 2
    episodes: int | None = None
    seed: int = 0


@documented
def train(
    data: Data,
    *,
    output: str | Path,
    encoder: str = BERT,
    network: str = TrainingSettings.network,
    shares: str | None = None,
    ways: int = TrainingSettings.ways,
    shots: int = TrainingSettings.shots,
    episodes: int | None = None,
    seed: int = TrainingSettings.seed,
    label_column: str | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
) -> dict[str, Any]:
    """Train a Relation Network for `classify` on many labelled classes, and return its record.

    Parameters
    ----------
    data : path or data frame
        A text and a label on each row.
    output : path
        The .safetensors file to write.
    encoder : str, default "google-bert/bert-base-uncased"
        A BERT-like encoder, or a local folder.
    network : {"pooled", "finetuned", "bilstm", "bigru"}, default "pooled"
        How the encoder's token states become one vector a text.
    shares : str, optional
        Of the classes, to train, validate and test on, such as "50/20/30".
    ways, shots : int, default 5 and 2
        The classes in an episode, and the examples of each.
    episodes : int, optional
        How many to train on.
    seed : int, default 0
        Of the split and the training.
    id_column : str, optional
        A column of ids, so that it is not taken for texts or labels.
    """
    feedback = Feedback(quiet, progress)
    path = Path(output)
    if path.suffix.lower() != ".safetensors":
        raise InputError(f"The output {path} must end in .safetensors.")
    if network not in NETWORKS:
        raise InputError(f"There is no network {network!r}.", candidates=NETWORKS)
    check_output_file(path, *paths(data))
    settings = TrainingSettings(
        network=network, shares=shares, ways=ways, shots=shots, episodes=episodes, seed=seed
    )
    columns = Columns(
        id_column=id_column,
        text_column=text_column,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
    )
    table = columns.open(data)
    examples = read_examples(table, columns.plan(), label_column)
    return _train_and_save(examples, table.source, encoder, settings, path, feedback)


def _train_and_save(
    examples: Examples,
    source: Source,
    encoder: str,
    settings: TrainingSettings,
    path: Path,
    feedback: Feedback,
) -> dict[str, Any]:
    training, validation, test = split_classes(examples, settings, source, feedback.say)
    feedback.say(
        f"Read {examples}. Classes: {len(training.classes)} for train, "
        f"{len(validation.classes)} for validation, {len(test.classes)} for test."
    )
    require_extra("text")
    from ..fewshot.relation import Reader
    from ..fewshot.stored import save_network
    from ..fewshot.training import TEST_EPISODES, accuracy, train_network

    start = time.perf_counter()
    reader = Reader(resolve(encoder, layer=-1), examples.texts)
    if not all(reader.pieces):
        raise source.error("an example holds nothing that the encoder can read.")
    episodes = settings.episodes or NETWORKS[settings.network]
    network = train_network(
        settings.network, reader, training, validation, episodes, settings.seed, feedback.shown
    )
    seconds = time.perf_counter() - start

    score, reach = accuracy(network, reader, test, progress=feedback.shown)
    parameters = sum(weight.numel() for weight in network.parameters())
    record = asdict(settings)
    record["episodes"] = episodes
    record["parameters"] = parameters
    record["test"] = {"ways": test.width, "accuracy": score, "reach": reach}
    record["versions"] = versions("torch", "transformers")
    save_network(path, network, record)
    feedback.say(
        f"Trained {parameters:,} parameters in {seconds:.0f} s. On the test classes, "
        f"{test.width}-way {settings.shots}-shot over {TEST_EPISODES:,} episodes: {score:.1%} ± "
        f"{reach:.1%}, where chance is {1 / test.width:.0%}. Wrote {path}."
    )
    return record


def split_classes(
    examples: Examples, settings: TrainingSettings, source: Source, say: Say
) -> list[Episodes]:
    """Episodes to train, validate and test on, with no class in common."""
    rows_by_class = _large_classes(examples, settings.shots, say)
    if examples.splits and not settings.shares:
        parts = [_part_of(name, rows, examples, source) for name, rows in rows_by_class.items()]
    else:
        shares = parse_shares(settings.shares or _SHARES)
        parts = share_out(len(rows_by_class), shares, settings.seed)

    classes_by_part: dict[str, list[NDArray[np.intp]]] = {part: [] for part in PARTS}
    for rows, part in zip(rows_by_class.values(), parts, strict=True):
        classes_by_part[part].append(rows)
    counts = [len(classes) for classes in classes_by_part.values()]
    if min(counts) < _MIN_CLASSES:
        raise source.error(
            "training, validation and test each need two classes of their own, with over "
            f"{settings.shots} examples each, and they have {', '.join(map(str, counts))}. "
            "fewdims classify needs no training."
        )
    return [Episodes(classes_by_part[part], settings.ways, settings.shots) for part in PARTS]


def _large_classes(examples: Examples, shots: int, say: Say) -> dict[str, NDArray[np.intp]]:
    """The rows of each class that has an example left to ask about, beyond the `shots` shown."""
    labels = np.array(examples.labels)
    large = {}
    small = []
    for number, name in enumerate(examples.classes):
        rows = np.flatnonzero(labels == number)
        if len(rows) > shots:
            large[name] = rows
        else:
            small.append(repr(name))
    if small:
        say(f"Left out, with {shots} examples or fewer: {', '.join(small)}.")
    return large


def _part_of(name: str, rows: NDArray[np.intp], examples: Examples, source: Source) -> str:
    """Where the file's split column puts a class."""
    found: list[str] = sorted({examples.splits[row] for row in rows})
    if len(found) > 1 or found[0] not in PARTS:
        raise source.error(
            f"its split column must put each whole class in one of {', '.join(PARTS)}, "
            f"but '{name}' is in {found}.",
            Remedy("To split by chance", "shares", _SHARES),
        )
    return found[0]
