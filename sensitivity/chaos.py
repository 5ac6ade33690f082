"""chaospy, imported without its side effect.

It sets the root logger to DEBUG unless that has a handler. Pyomo then prints every component it
builds to nowhere, at ten times the cost, and the user's own `logging.basicConfig` does nothing.
"""

import logging

_guard = logging.NullHandler()
logging.root.addHandler(_guard)
try:
    import chaospy as chaospy
finally:
    logging.root.removeHandler(_guard)
