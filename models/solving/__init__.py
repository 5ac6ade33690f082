"""Turns Pyomo models into answers.

`engine` solves a model once and `resolver` many times, by `kernel`, `counting`, `highs` or `named`.
`stamping` serves DEA, whose many LPs differ in one row.
"""
