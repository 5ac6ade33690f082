"""Says once that Numba is compiling, which would otherwise look like a hang."""

import sys
from typing import Any

from numba.core import event


class _Notice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("deada."):
            self.given = True
            print("deada is compiling its fast route. Later runs skip this.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


def announce_compiling() -> None:
    event.register("numba:compile", _Notice())
