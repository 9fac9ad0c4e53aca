"""A private folder that does not outlive the server, however the server ends."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

_PREFIX = "fewdims-uploads-"
# Its input ends when the server does. The pause lets a running job stop first.
_SWEEPER = "import shutil, sys, time; sys.stdin.read(); time.sleep(0.5); "
_SWEEPER += "shutil.rmtree(sys.argv[1], ignore_errors=True)"
# So that closing the terminal does not end it too. Windows has its own flag.
_DETACHED: dict[str, Any] = {"start_new_session": True}
_DETACHED["creationflags"] = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def _sweep_abandoned() -> None:
    """After a power cut, or a kill that took the sweeper too."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/lock"):
        if not (lock.parent.is_symlink() or lock.is_symlink()):
            with suppress(OSError):  # a live server holds it, or it is another user's
                with FileLock(lock, timeout=0):
                    pass
                shutil.rmtree(lock.parent)


@contextmanager
def private_folder() -> Iterator[Path]:
    _sweep_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        command = [sys.executable, "-IS", "-c", _SWEEPER, name]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, **_DETACHED) as sweeper,
            FileLock(Path(name) / "lock"),
        ):
            try:
                yield Path(name)
            finally:
                sweeper.kill()
