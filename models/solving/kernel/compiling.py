"""How the kernels are compiled, and a notice of it, since it would otherwise look like a hang."""

import sys
from typing import Any

from numba import njit
from numba.core import event

# No fast-math, so every machine rounds alike. Nothing here allocates, and without the reference
# counting (`_nrt`) that allocation needs, a pivot takes half the time.
jit = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
inline = njit(cache=True, nogil=True, error_model="numpy", _nrt=False, forceinline=True)


class _Notice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("deada."):
            self.given = True
            print("deada is compiling its fast route. Later runs skip this.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
