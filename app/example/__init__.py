"""A study for a first try. Its texts and scores are model-written, of no real people."""
