"""Texts to vectors. Only `int8`, `plain` and `engines` import torch."""
