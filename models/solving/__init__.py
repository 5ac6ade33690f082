"""Turns Pyomo models into answers.

`engine` solves a model once and `resolver` many times, by `kernel`, `highs` or `named`.
"""
