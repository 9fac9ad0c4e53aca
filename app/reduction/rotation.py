"""Turning features to equal variance, so that standardising them again changes nothing."""

import math
from dataclasses import replace

import numpy as np

from .transform import Floats, Reduction


def hadamard(order: int) -> Floats:
    """For a power of two, or twelve times one: Sylvester's doubling of Paley's matrix."""
    matrix = np.ones((1, 1))
    if order % 3 == 0:
        squares = {number * number % 11 for number in range(11)}
        matrix = np.ones((12, 12))
        matrix[1:, 0] = -1
        matrix[1:, 1:] = [
            [1 if (column - row) % 11 in squares else -1 for column in range(11)]
            for row in range(11)
        ]
    while len(matrix) < order:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix


def rotated(basis: Reduction, k: int) -> Reduction:
    """The first k uncorrelated components, each spread evenly over all k features."""
    rows = basis.matrix[:k].astype(np.float64)
    # As whole numbers the sums are exact, so no BLAS can change a download's bytes.
    unit = 2.0 ** (math.frexp(np.abs(rows).max())[1] - 40)
    matrix = (hadamard(k) @ np.rint(rows / unit) + 0.0) * (unit / math.sqrt(k))
    return replace(basis, matrix=matrix, variance=np.full(k, math.fsum(basis.variance[:k]) / k))
