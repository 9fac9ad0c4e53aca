"""Sorting texts into classes from a few examples of each."""
