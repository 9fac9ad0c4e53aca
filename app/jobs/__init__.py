"""Whole jobs from files to files, one for each command."""
