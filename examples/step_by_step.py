"""The study's three steps on synthetic branches, with a restriction of our own on the rule."""

import pyomo.environ as pyo

import deada
from deada import sensitivity
from deada.datasets import INPUTS, OUTPUTS


def bad_loans_never_help(block: pyo.Block) -> None:
    block.policy = pyo.Constraint(expr=block.weight["non_performing_loans"] <= 0)


table = deada.datasets.branches()
efficiency = deada.dea(table, INPUTS, OUTPUTS)
print(efficiency)

classifier = deada.DEADA(constraints=bad_loans_never_help).fit(table, efficiency.efficient)
print(classifier.stage1_)
classifier.plot().savefig("scores.png")

response = classifier.response(table, efficiency.efficient)
print(sensitivity.sobol(response, sensitivity.Noise(cov=0.05), n=256))
