"""Turns Pyomo models into answers. `engine` chooses among `kernel`, `highs` and `named`."""
