"""Running the engine on the workers of a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Remedy, require_extra

require_extra("dask")

from distributed import CancelledError, Client, KilledWorker  # noqa: E402

from . import engines  # noqa: E402
from .encoder import Encoder  # noqa: E402
from .pieces import Piece, batches  # noqa: E402

_TASK_TOKENS = 8192
_WAIT_SECONDS = 3600  # a batch queue can be slow to start the first worker
_busy = Lock()  # the engine uses all of a worker's cores, so its tasks take turns


def _sums(pieces: list[Piece], encoder: Encoder, arithmetic: str) -> NDArray[np.float32]:
    if arithmetic != "float32" and engines.choose_arithmetic(encoder, "fast") != arithmetic:
        raise InputError(
            f"A worker joined that cannot run {arithmetic}.",
            Remedy("To use it", "precision", "exact"),
        )
    with _busy:
        return np.concatenate(list(engines.load_engine(encoder, arithmetic).sums(pieces)))


class Cluster:
    """An engine whose arithmetic is one that all the workers share."""

    def __init__(self, address: str, encoder: Encoder, precision: str) -> None:
        self._address, self._encoder = address, encoder
        with self._connect() as client:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            chosen = client.run(engines.choose_arithmetic, encoder, precision)
        self.workers = len(chosen)
        self.arithmetic = shared.pop() if len(shared := set(chosen.values())) == 1 else "float32"

    @contextmanager
    def _connect(self) -> Iterator[Client]:
        try:
            with Client(self._address, set_as_default=False, timeout=10) as client:
                yield client
        except InputError:
            raise
        except (OSError, ValueError, KilledWorker, CancelledError) as error:
            raise InputError(
                f"The Dask cluster at {self._address} does not answer. Finished work is cached."
            ) from error

    def sums(self, pieces: Sequence[Piece]) -> Generator[NDArray[np.float32], None, None]:
        with self._connect() as client:
            self.workers = max(len(client.nthreads()), 1)
            tasks = [
                client.submit(_sums, batch, self._encoder, self.arithmetic, pure=False)
                for batch in batches(pieces, _TASK_TOKENS)
            ]
            for task in tasks:
                yield task.result(_WAIT_SECONDS)  # with no worker left, Dask would wait for ever
