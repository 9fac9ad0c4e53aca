"""Messages as pieces of tokens that fit the encoder."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tokenizers import Tokenizer

MAX_POSITIONS = 512


def as_typed(message: str) -> str:
    """Without the invisible differences that come from how a file was saved."""
    message = message.encode(errors="replace").decode()  # half of an emoji is no character
    message = message.replace("\r\n", "\n").replace("\xa0", " ").replace("\0", "")
    return unicodedata.normalize("NFC", message).strip()


@dataclass(frozen=True)
class Piece:
    """Token ids with the encoder's special tokens around them; `text` selects the others."""

    ids: list[int]
    text: slice

    @property
    def tokens(self) -> int:
        return len(self.ids[self.text])

    def start(self, tokens: int) -> "Piece":
        stop = min(self.text.start + tokens, self.text.stop)
        return Piece(self.ids[:stop] + self.ids[self.text.stop :], slice(self.text.start, stop))


class Splitter:
    def __init__(self, tokenizer: Tokenizer, positions: int = MAX_POSITIONS) -> None:
        self._tokenizer = tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a typed "<s>" or "<mask>" is text
        probe = self._tokenizer.encode("a")
        inner = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._before, self._after = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self._room = min(positions, MAX_POSITIONS) - len(self._before) - len(self._after)

    def split(self, messages: Sequence[str]) -> list[list[Piece]]:
        """Each message as near-equal pieces that together hold all of its tokens."""
        encodings = self._tokenizer.encode_batch_fast(messages, add_special_tokens=False)
        return [self._pieces(encoding.ids) for encoding in encodings]

    def _pieces(self, ids: list[int]) -> list[Piece]:
        count = -(-len(ids) // self._room)
        size, longer = divmod(len(ids), count or 1)
        edges = [i * size + min(i, longer) for i in range(count + 1)]
        first = len(self._before)
        return [
            Piece(self._before + ids[start:stop] + self._after, slice(first, first + stop - start))
            for start, stop in pairwise(edges)
        ]


def batches(pieces: Sequence[Piece], tokens: int) -> Iterator[list[Piece]]:
    """Runs of consecutive pieces with about `tokens` tokens in each."""
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        if batch and size + len(piece.ids) > tokens:
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += len(piece.ids)
    if batch:
        yield batch
