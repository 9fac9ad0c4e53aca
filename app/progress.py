"""Showing how far long work has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Say = Callable[[str], object]
Advance = Callable[[float], object]
# A bar on the terminal, nothing, or a function that takes the work's title and the share done.
Progress = bool | Callable[[str, float], object]


@contextmanager
def tracking(title: str, total: float, progress: Progress) -> Iterator[Advance]:
    """Yield a function that is told each amount of work as it is done."""
    if isinstance(progress, bool):
        from tqdm import tqdm

        layout = "{l_bar}{bar}| {elapsed} gone, {remaining} left"
        with tqdm(
            desc=title,
            total=total,
            bar_format=layout,
            disable=not progress,
            mininterval=1,
            smoothing=0.05,
        ) as bar:
            yield bar.update
        return
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        progress(title, min(done / (total or 1), 1))

    advance(0)
    yield advance


def duration(seconds: float) -> str:
    if seconds < 55:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    minutes = seconds / 60
    return f"about {minutes:.0f} minutes" if minutes < 90 else f"about {minutes / 60:.1f} hours"
