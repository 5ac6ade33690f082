"""Data envelopment analysis: which units are efficient, and what the others could achieve.

`problem` checks the data and options, `programs` turns them into LPs, `frontier` finds the
efficient units, `projection` scores against those, and `analysis` puts the `result` together.
`redrawn` repeats that on noisy tables, where `witnesses` spare it many LPs.
"""

from deada.efficiency.analysis import dea
from deada.efficiency.result import Efficiency
from deada.efficiency.returns import scale_efficiency

__all__ = ["Efficiency", "dea", "scale_efficiency"]
