"""Labelled datasets, their groups and their cross-validation folds."""

import lazy_loader

# The names in __init__.pyi load on first use, so that a scan's workers do without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
