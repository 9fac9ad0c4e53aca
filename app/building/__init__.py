"""Building the shipped release and its evidence from public corpora."""
