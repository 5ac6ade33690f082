"""The DEA models in multiplier form, which has few variables and a row for each unit.

`technology` holds what they share. Each block's `goal` is to be minimised, and is 0 for a unit on
the frontier.
"""
