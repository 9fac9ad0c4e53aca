"""Fitting and applying reductions. Nothing here knows of files."""
