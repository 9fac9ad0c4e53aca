"""What the user sees while the work goes on."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from ..progress import Progress

# Is given each stage's title, and the share of it that is done.
Watcher = Callable[[str, float], object]


@dataclass(frozen=True)
class Feedback:
    """Notes and bars go to standard error, unless it is `quiet`. `progress` replaces the bars."""

    quiet: bool = False
    progress: Watcher | None = None

    @property
    def shown(self) -> Progress:
        return self.progress or not self.quiet

    def say(self, *notes: str) -> None:
        if self.quiet:
            return
        for note in notes:
            print(note, file=sys.stderr)
