"""How well features predict outcomes, by sample size and k."""
