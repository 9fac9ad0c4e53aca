"""Releases of fitted models, and the downloads derived from them."""
