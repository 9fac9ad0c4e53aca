"""The command line. Commands import what they need when they run, so `--help` is instant."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence

from ..errors import InputError, MissingExtraError
from . import commands
from .parser import build_parser
from .wording import as_option


def main(argv: Sequence[str] | None = None) -> None:
    options = vars(build_parser().parse_args(argv))
    command = options.pop("command")
    if argv is None:
        # Looking for garbage among the libraries' objects would take a fifth of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # A stopped job removes its partial files too.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0 if command == "serve" else 143))
    try:
        commands.run(command, options)
    except (InputError, MissingExtraError, OSError) as error:
        said = error.worded(as_option) if isinstance(error, InputError) else error
        print(f"fewdims: {said}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("\nfewdims: stopped. The same command will reuse what is cached.", file=sys.stderr)
        sys.exit(130)
