"""`fewdims.train`."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..choices import BERT, NETWORKS
from ..embedding.engines import resolve
from ..errors import InputError, Remedy, require_extra
from ..fewshot.episodes import PARTS, Episodes, parse_shares, share_out
from ..files import check_output_file
from ..progress import Say
from ..tables.examples import Examples, read_examples
from ..tables.source import Source
from .embeddings import versions
from .keywords import Feedback, pick, takes
from .reading import Data, Labelled, paths

_SHARES = "50/20/30"


@dataclass(frozen=True)
class Plan:
    """The training of a Relation Network.

    network : {"pooled", "finetuned", "bilstm", "bigru"}, default "pooled"
    shares : str, optional
        Of the classes, to train, validate and test on, such as "50/20/30".
    ways, shots : int, default 5 and 2
        The classes in an episode, and the examples of each.
    episodes : int, optional
        How many to train on.
    seed : int, default 0
    """

    network: str = "pooled"
    shares: str | None = None
    ways: int = 5
    shots: int = 2
    episodes: int | None = None
    seed: int = 0


def split_classes(examples: Examples, plan: Plan, source: Source, say: Say) -> list[Episodes]:
    """Episodes to train, validate and test on, with no class in common."""
    labels = np.array(examples.labels)
    rows = {name: np.flatnonzero(labels == number) for number, name in enumerate(examples.classes)}
    if few := [name for name in rows if len(rows[name]) <= plan.shots]:
        say(f"Left out, with {plan.shots} examples or fewer: {', '.join(map(repr, few))}.")
    rows = {name: own for name, own in rows.items() if name not in few}
    if examples.splits and not plan.shares:
        parts = []
        for name, own in rows.items():
            found = sorted({examples.splits[row] for row in own})
            if len(found) > 1 or found[0] not in PARTS:
                raise source.error(
                    f"its split column must put each whole class in one of {', '.join(PARTS)}, "
                    f"but '{name}' is in {found}.",
                    Remedy("To split by chance", "shares", _SHARES),
                )
            parts.append(found[0])
    else:
        parts = share_out(len(rows), parse_shares(plan.shares or _SHARES), plan.seed)
    groups = [
        [own for own, its in zip(rows.values(), parts, strict=True) if its == part]
        for part in PARTS
    ]
    if min(map(len, groups)) < 2:
        raise source.error(
            f"training, validation and test each need two classes of their own, with over "
            f"{plan.shots} examples each, and they have {', '.join(str(len(g)) for g in groups)}. "
            "fewdims classify needs no training."
        )
    return [Episodes(group, plan.ways, plan.shots) for group in groups]


@takes(Plan, Labelled, Feedback)
def train(data: Data, *, output: str | Path, encoder: str = BERT, **options: Any) -> dict[str, Any]:
    """Train a Relation Network for `classify` on many labelled classes, and return its record.

    Parameters
    ----------
    data : path or data frame
        A text and a label on each row.
    output : path
        The .safetensors file to write.
    encoder : str, default "google-bert/bert-base-uncased"
        A BERT-like encoder, or a local folder.
    """
    plan, columns = pick(Plan(), options), pick(Labelled(), options)
    feedback = pick(Feedback(), options)
    if (output := Path(output)).suffix.lower() != ".safetensors":
        raise InputError(f"The output {output} must end in .safetensors.")
    if plan.network not in NETWORKS:
        raise InputError(f"There is no network {plan.network!r}.", candidates=NETWORKS)
    check_output_file(output, *paths(data))
    source, say = (table := columns.open(data)).source, feedback.say
    examples = read_examples(table, columns.marks, columns.label_column)
    training, validation, test = parts = split_classes(examples, plan, source, say)
    counts = (f"{len(own.classes)} for {part}" for part, own in zip(PARTS, parts, strict=True))
    say(f"Read {examples}. Classes: {', '.join(counts)}.")
    require_extra("text")
    from ..fewshot.relation import Reader
    from ..fewshot.stored import save_network
    from ..fewshot.training import TEST_EPISODES, accuracy, train_network

    start = time.perf_counter()
    reader = Reader(resolve(encoder, -1), examples.texts)
    if not all(reader.pieces):
        raise source.error("an example holds nothing that the encoder can read.")
    count = plan.episodes or NETWORKS[plan.network]
    network = train_network(
        plan.network, reader, training, validation, count, plan.seed, feedback.shown
    )
    seconds = time.perf_counter() - start
    score, reach = accuracy(network, reader, test, progress=feedback.shown)
    parameters = sum(weight.numel() for weight in network.parameters())
    record = vars(plan) | {
        "episodes": count,
        "parameters": parameters,
        "test": {"ways": test.width, "accuracy": score, "reach": reach},
        "versions": versions("torch", "transformers"),
    }
    save_network(output, network, record)
    say(
        f"Trained {parameters:,} parameters in {seconds:.0f} s. On the test classes, "
        f"{test.width}-way {plan.shots}-shot over {TEST_EPISODES:,} episodes: {score:.1%} ± "
        f"{reach:.1%}, where chance is {1 / test.width:.0%}. Wrote {output}."
    )
    return record
