"""Encoders on torch: any but ours, ours on a GPU, and those that are trained."""

from ...errors import require_extra

require_extra("text")
