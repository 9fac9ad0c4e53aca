"""A transformer under ULMFiT's head, and how it is trained (Howard and Ruder, 2018)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...embedding.pytorch.layers import Stack, mean_and_max
from ...progress import Advance
from ...reduction.transform import Floats

_HEAD_RATE, _HIDDEN = 1e-3, 50
_SETTLING_PIECES = _BLOCK_PIECES = 128
Feed = Callable[[int], Tensor]  # a piece's token ids, or its states below the trained layers


@dataclass(frozen=True)
class TrainingRecipe:
    """`unfrozen` has, for each epoch, how many layers from the top are trained; None is all.

    The top layer learns at `rate`, and each one below it `decay` times slower.
    """

    encoder: str
    unfrozen: tuple[int | None, ...]
    rate: float
    decay: float = 1.0
    pretrained: bool = True
    adapted: bool = False


def slanted_triangle(optimiser: Any, steps: int) -> Any:
    """Rates rise from a 32nd of their peak over the first tenth of the steps, then fall back."""
    peak = max(steps // 10, 1)
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: float(np.interp(step, [0, peak, steps + 1], [1 / 32, 1, 1 / 32]))
    )


def descend(loss: Tensor, model: nn.Module, schedule: Any) -> None:
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    schedule.optimizer.step()
    schedule.optimizer.zero_grad(set_to_none=False)
    schedule.step()


class MessageNetwork(nn.Module):  # type: ignore[misc]
    """It gives the log of a softmax over classes or, with one output, a number."""

    def __init__(self, stack: Stack, feed: Feed, outputs: int) -> None:
        super().__init__()
        self.stack, self._feed = stack, feed
        self.head = nn.Sequential(
            *(nn.BatchNorm1d(3 * stack.width), nn.Dropout(0.3)),
            nn.Linear(3 * stack.width, _HIDDEN),
            nn.ReLU(),
            *(nn.BatchNorm1d(_HIDDEN), nn.Dropout(0.1), nn.Linear(_HIDDEN, outputs)),
            nn.LogSoftmax(1) if outputs > 1 else nn.Identity(),
        ).to(next(stack.parameters()).device)

    def forward(self, pieces: Sequence[int], advance: Advance) -> Tensor:
        states = self.stack(list(map(self._feed, pieces)))
        advance(sum(map(len, states)))
        return self.head(torch.cat([torch.stack([s[0] for s in states]), mean_and_max(states)], 1))

    def fit(
        self,
        recipe: TrainingRecipe,
        pieces: NDArray[np.intp],
        targets: Floats,
        weights: Floats,
        advance: Advance,
    ) -> None:
        if (outputs := len(bias := self.head[-2].bias)) > 1:
            # A few steps are too few to learn how common each class is.
            counts = np.bincount(targets.astype(int), weights, outputs) + 0.5
            bias.data.copy_(torch.tensor(np.log(counts / counts.sum())))
        downwards = [*reversed(self.stack.layers), self.stack.embeddings]
        groups = [
            {"params": part.parameters(), "lr": recipe.rate / recipe.decay**depth}
            for depth, part in enumerate(downwards)
        ]
        groups.append({"params": self.head.parameters(), "lr": _HEAD_RATE})
        # Near-equal batches, since batch normalisation cannot use a last one of one piece.
        batches = max(len(pieces) // (8 if len(pieces) < 400 else 16), 1)
        optimiser = torch.optim.AdamW(groups, fused=True)
        schedule = slanted_triangle(optimiser, batches * len(recipe.unfrozen))
        self.train()
        for unfrozen in recipe.unfrozen:
            for depth, part in enumerate(downwards):
                part.requires_grad_(unfrozen is None or depth < unfrozen)
            for batch in np.array_split(torch.randperm(len(pieces)).numpy(), batches):
                found = self(pieces[batch], advance)
                wanted, weight = (torch.tensor(v[batch]).to(found) for v in (targets, weights))
                if found.shape[1] > 1:
                    losses = nn.functional.nll_loss(found, wanted.long(), reduction="none")
                else:
                    losses = (found[:, 0] - wanted) ** 2
                descend(losses @ weight / weight.sum(), self, schedule)
        self._settle(pieces[torch.randperm(len(pieces))[:_SETTLING_PIECES].numpy()])

    def _settle(self, pieces: NDArray[np.intp]) -> None:
        """After few steps, batch normalisation's running means are far off. Measure them anew."""
        self.eval()
        for norm in (part for part in self.head if isinstance(part, nn.BatchNorm1d)):
            norm.train().momentum = 1.0
        with torch.no_grad():
            self(pieces, lambda _: None)

    def predict(self, pieces: NDArray[np.intp], advance: Advance) -> Floats:
        blocks = np.split(pieces, range(_BLOCK_PIECES, len(pieces), _BLOCK_PIECES))
        with torch.inference_mode():
            return np.concatenate([self.eval()(block, advance).cpu() for block in blocks])
