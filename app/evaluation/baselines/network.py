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

_HEAD_RATE = 1e-3  # the head starts from nothing, so it learns faster than the layers
_HIDDEN_UNITS = 50
_INPUT_DROPOUT = 0.3
_HIDDEN_DROPOUT = 0.1
_LOWEST_RATE = 1 / 32  # of the peak
_MAX_GRADIENT_NORM = 1.0
_PSEUDOCOUNT = 0.5  # a class that no training person has still gets a finite logit
# Few pieces are taken in small batches, so that an epoch has enough steps.
_FEW_PIECES = 400
_SMALL_BATCH = 8
_USUAL_BATCH = 16
_SETTLING_PIECES = 128  # from which batch normalisation's means are measured
_BLOCK_PIECES = 128  # predicted at one time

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

    def share_of_peak(step: int) -> float:
        return float(np.interp(step, [0, peak, steps + 1], [_LOWEST_RATE, 1, _LOWEST_RATE]))

    return torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_peak)


def descend(loss: Tensor, model: nn.Module, schedule: Any) -> None:
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), _MAX_GRADIENT_NORM)
    schedule.optimizer.step()
    schedule.optimizer.zero_grad(set_to_none=False)
    schedule.step()


class MessageNetwork(nn.Module):  # type: ignore[misc]
    """It gives the log of a softmax over classes or, with one output, a number."""

    def __init__(self, stack: Stack, feed: Feed, outputs: int) -> None:
        super().__init__()
        self.stack = stack
        self._feed = feed
        self._outputs = outputs
        pooled_width = 3 * stack.width  # the first token's state, the mean and the maximum
        self.head = nn.Sequential(
            nn.BatchNorm1d(pooled_width),
            nn.Dropout(_INPUT_DROPOUT),
            nn.Linear(pooled_width, _HIDDEN_UNITS),
            nn.ReLU(),
            nn.BatchNorm1d(_HIDDEN_UNITS),
            nn.Dropout(_HIDDEN_DROPOUT),
            nn.Linear(_HIDDEN_UNITS, outputs),
            nn.LogSoftmax(1) if outputs > 1 else nn.Identity(),
        ).to(next(stack.parameters()).device)

    def forward(self, pieces: Sequence[int], advance: Advance) -> Tensor:
        states = self.stack([self._feed(piece) for piece in pieces])
        advance(sum(map(len, states)))
        first_tokens = torch.stack([piece_states[0] for piece_states in states])
        return self.head(torch.cat([first_tokens, mean_and_max(states)], dim=1))

    def fit(
        self,
        recipe: TrainingRecipe,
        pieces: NDArray[np.intp],
        targets: Floats,
        weights: Floats,
        advance: Advance,
    ) -> None:
        if self._outputs > 1:
            self._start_from_base_rates(targets, weights)
        # Near-equal batches, since batch normalisation cannot use a last one of one piece.
        batch_size = _SMALL_BATCH if len(pieces) < _FEW_PIECES else _USUAL_BATCH
        batches = max(len(pieces) // batch_size, 1)
        schedule = slanted_triangle(self._optimiser(recipe), batches * len(recipe.unfrozen))
        self.train()
        for unfrozen in recipe.unfrozen:
            for depth, part in enumerate(self._top_down()):
                part.requires_grad_(unfrozen is None or depth < unfrozen)
            order = torch.randperm(len(pieces)).numpy()
            for batch in np.array_split(order, batches):
                predicted = self(pieces[batch], advance)
                loss = self._loss(predicted, targets[batch], weights[batch])
                descend(loss, self, schedule)
        sample = torch.randperm(len(pieces))[:_SETTLING_PIECES].numpy()
        self._settle(pieces[sample])

    def _start_from_base_rates(self, targets: Floats, weights: Floats) -> None:
        """Each class's bias is the log of its share: a few steps are too few to learn that."""
        counts = np.bincount(targets.astype(int), weights, self._outputs) + _PSEUDOCOUNT
        output_layer = self.head[-2]
        output_layer.bias.data.copy_(torch.tensor(np.log(counts / counts.sum())))

    def _top_down(self) -> list[nn.Module]:
        return [*reversed(self.stack.layers), self.stack.embeddings]

    def _optimiser(self, recipe: TrainingRecipe) -> Any:
        """The layer at each depth below the top learns at rate / decay ** depth."""
        groups = [
            {"params": part.parameters(), "lr": recipe.rate / recipe.decay**depth}
            for depth, part in enumerate(self._top_down())
        ]
        groups.append({"params": self.head.parameters(), "lr": _HEAD_RATE})
        return torch.optim.AdamW(groups, fused=True)

    def _loss(self, predicted: Tensor, targets: Floats, weights: Floats) -> Tensor:
        """The weighted mean of -log p(class), or of the squared error."""
        target = torch.tensor(targets).to(predicted)
        weight = torch.tensor(weights).to(predicted)
        if self._outputs > 1:
            losses = nn.functional.nll_loss(predicted, target.long(), reduction="none")
        else:
            losses = (predicted[:, 0] - target) ** 2
        return losses @ weight / weight.sum()

    def _settle(self, pieces: NDArray[np.intp]) -> None:
        """After few steps, batch normalisation's running means are far off. Measure them anew."""
        self.eval()
        for part in self.head:
            if isinstance(part, nn.BatchNorm1d):
                part.train()
                part.momentum = 1.0  # the next batch replaces the running means
        with torch.no_grad():
            self(pieces, lambda _: None)

    def predict(self, pieces: NDArray[np.intp], advance: Advance) -> Floats:
        blocks = np.split(pieces, range(_BLOCK_PIECES, len(pieces), _BLOCK_PIECES))
        self.eval()
        with torch.inference_mode():
            return np.concatenate([self(block, advance).cpu() for block in blocks])
