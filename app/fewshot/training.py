"""Training a Relation Network on episodes, and scoring it on classes that it never met."""

import copy
from dataclasses import replace

import numpy as np
import torch

from ..evaluation.metrics import mean_and_reach
from ..progress import Progress, tracking
from .episodes import Episodes
from .relation import Reader, RelationNetwork

TEST_EPISODES = 1000
_TRAIN_QUERIES, _TEST_QUERIES = 5, 15
_CHECKS, _CHECK_EPISODES, _CHECK_TEXTS = 8, 200, 500
# Chosen on HuffPost's validation classes.
_RATES = {"tuned": 2e-5, "recurrent": 3e-4, "relation": 1e-4, "weights": 3e-3}


def accuracy(
    network: RelationNetwork,
    reader: Reader,
    episodes: Episodes,
    count: int = TEST_EPISODES,
    progress: Progress = False,
) -> tuple[float, float]:
    """The mean over episodes, and the reach of its 95% interval."""
    random = np.random.default_rng(0)
    drawn = [episodes.draw(random, _TEST_QUERIES) for _ in range(count)]
    rows = np.unique(np.concatenate([part for e in drawn for part in (e.examples, e.queries)]))
    vectors, scores = network.vectors(reader, rows.tolist(), progress), []
    for episode in drawn:
        queries = vectors[np.searchsorted(rows, episode.queries)]
        examples = vectors[np.searchsorted(rows, episode.examples)]
        chances = network.task(queries, examples, episode.labels).probabilities()
        scores.append(np.mean(chances.argmax(1) == episode.truth))
    mean, reach = mean_and_reach(np.array(scores))
    return float(mean), float(reach)


def train_network(
    kind: str,
    reader: Reader,
    training: Episodes,
    validation: Episodes,
    count: int,
    seed: int = 0,
    progress: Progress = False,
) -> RelationNetwork:
    """The network as it was when it did best on the validation classes."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = RelationNetwork(kind, reader.encoder, reader.stack.width)
    if not network.tuned:
        reader.freeze(progress)
    each = max(_CHECK_TEXTS // len(validation.classes), validation.shots + _TRAIN_QUERIES)
    few = replace(validation, classes=[random.permutation(c)[:each] for c in validation.classes])
    groups = [
        {"params": [p for n, p in network.named_parameters() if n.startswith(part)], "lr": rate}
        for part, rate in _RATES.items()
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    best, kept = -1.0, {}
    with tracking("Training", count, progress) as advance:
        for steps in filter(len, np.array_split(range(count), _CHECKS)):
            network.train()
            for _ in steps:
                episode = training.draw(random, _TRAIN_QUERIES)
                vectors = network.embed(reader, [*episode.examples, *episode.queries])
                examples, queries = vectors.split([len(episode.labels), len(episode.truth)])
                scores = network(queries, examples, torch.tensor(episode.labels)).sigmoid()
                wanted = torch.eye(training.width)[episode.truth].to(scores)
                torch.nn.functional.mse_loss(scores, wanted).backward()
                optimiser.step()
                optimiser.zero_grad(set_to_none=False)
                advance(1)
            if (score := accuracy(network, reader, few, _CHECK_EPISODES)[0]) > best:
                best, kept = score, copy.deepcopy(network.state_dict())
    network.load_state_dict(kept)
    return network
