from . import datasets as datasets
from . import models as models
from . import sensitivity as sensitivity
from .efficiency import Efficiency as Efficiency
from .efficiency import dea as dea
from .efficiency import scale_efficiency as scale_efficiency
from .models.errors import DataError as DataError
from .models.errors import DataWarning as DataWarning
from .models.errors import SolveError as SolveError
from .reading.table import read_table as read_table
from .rule import Rule as Rule
from .studies import Study as Study
from .studies import study as study
from .two_stage import DEADA as DEADA

__version__: str
