"""The command line. Commands import what they need when they run, so `--help` is instant."""

import signal
import sys
from collections.abc import Sequence

from ..errors import InputError, MissingExtraError
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    if argv is None:  # so that a stopped job removes its partial files too
        signal.signal(
            signal.SIGTERM, lambda *_: sys.exit(0 if arguments.command == "serve" else 143)
        )
    try:
        arguments.run(arguments)
    except (InputError, MissingExtraError, OSError) as error:
        print(f"fewdims: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("\nfewdims: stopped. The same command will reuse what is cached.", file=sys.stderr)
        sys.exit(130)
