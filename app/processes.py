"""Worker processes hold users' data, so they must not outlive the server."""

import os
import time
from contextlib import suppress
from threading import Thread


def exit_with(server: int) -> None:
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(server)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
