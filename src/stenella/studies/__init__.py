"""Grids of recipes, compared on the same folds."""
