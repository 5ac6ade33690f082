"""DEA, DEA-DA, and the sensitivity of the overlap between groups."""

import lazy_loader

# The names are listed in __init__.pyi, and each module is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
