from . import importance as importance
from .noise import Noise as Noise
from .response import Response as Response
from .variance import NoVarianceError as NoVarianceError
from .variance import SobolResult as SobolResult
from .variance import sobol as sobol
