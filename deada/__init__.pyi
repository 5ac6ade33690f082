from . import datasets as datasets
from . import models as models
from . import sensitivity as sensitivity
from .comparison import compare as compare
from .efficiency import Efficiency as Efficiency
from .efficiency import dea as dea
from .efficiency import scale_efficiency as scale_efficiency
from .estimators.goal_programs import DEADA1999 as DEADA1999
from .estimators.goal_programs import DEADA2001 as DEADA2001
from .estimators.linear import LPDiscriminant as LPDiscriminant
from .estimators.methods import estimator as estimator
from .estimators.min_errors import MinErrors as MinErrors
from .estimators.production import DEARatio as DEARatio
from .estimators.production import Frontier as Frontier
from .estimators.rule import Rule as Rule
from .estimators.two_stage import DEADA as DEADA
from .fragility import Uncertainty as Uncertainty
from .fragility import uncertainty as uncertainty
from .models.errors import DataError as DataError
from .models.errors import DataWarning as DataWarning
from .models.errors import SolveError as SolveError
from .reading.table import read_table as read_table
from .saving import load as load
from .saving import save as save
from .studies import Study as Study
from .studies import study as study

__version__: str
