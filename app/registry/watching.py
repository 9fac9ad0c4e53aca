"""Whether a store still has every download, and still answers."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..errors import InputError
from .catalogue import Catalogue
from .manifest import MANIFEST
from .release import File, Release, verified

_THREADS = 8
_WATCH_SECONDS = 2


def watch(catalogue: Catalogue) -> Callable[[], bool]:
    """Check every download in the store, then keep track of whether it still answers."""
    store, releases = catalogue.store, list(catalogue.releases.values())

    def check(release: Release, item: tuple[str, File]) -> None:
        path, file = item
        verified(store.read(release.name, path), file.checksum, store.where(release.name, path))

    with ThreadPoolExecutor(_THREADS) as pool:
        for release in releases:
            list(pool.map(partial(check, release), release.files.items()))
    answered = time.monotonic()

    def poll() -> None:
        nonlocal answered
        while True:
            time.sleep(_WATCH_SECONDS)
            try:
                if store.read(releases[0].name, MANIFEST):
                    answered = time.monotonic()
            except InputError:
                continue

    threading.Thread(target=poll, daemon=True).start()
    return lambda: time.monotonic() - answered < 2.5 * _WATCH_SECONDS
