import numpy as np
import pytest

import fewdims

# Model-written.
TEXTS = [
    "I walked to the market before work and forgot what I had gone for.",
    "ok",
    "We argued about the dishes again. " * 12 + "Then we laughed about it.",
    "can't sleep, can't think... third night in a row 😩",
    "The committee will meet on 14 March to review the budget of $12,400.",
    "Ich habe heute den ganzen Tag gelesen.",
]


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def fidelity():
    """Cosines after standardising each dimension over people."""
    basis = fewdims.load("personality", k=768)
    deviation = 1 / np.linalg.norm(basis.matrix, axis=0)

    def cosines(found, exact):
        a, b = (found - basis.mean) / deviation, (exact - basis.mean) / deviation
        return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)

    return cosines
