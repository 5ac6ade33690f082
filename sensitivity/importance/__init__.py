"""Classical measures of a variable's importance, to set beside Sobol' indices."""

import lazy_loader

# The names are listed in __init__.pyi, and each module is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
