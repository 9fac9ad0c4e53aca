"""Other ways to learn from few labels, scored on the same people as the reduction."""
