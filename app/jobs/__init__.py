"""Whole jobs from files to files. The command line and the service both call these."""
