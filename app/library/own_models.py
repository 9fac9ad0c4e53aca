"""Adding a release to a lab's own model folder."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..embedding.encoder import ROBERTA
from ..errors import InputError
from ..files import check_output_folder
from ..reduction.sketches import Sketches
from ..reduction.transform import Floats
from ..registry.manifest import MANIFEST, NAME
from ..registry.writing import Fitted, next_release, write_release
from ..rule import domain_name
from .embeddings import Origin
from .feedback import Feedback
from .shipped import shipped_basis, sketch_axes


def check_model_folder(folder: Path) -> None:
    check_output_folder(folder)
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} is a release, which never changes. Give the folder above it.")


def own_domain_name(domain: str) -> str:
    name = domain_name(domain)
    if not re.fullmatch(NAME, name):
        raise InputError(f"A domain's name takes the letters a to z, digits and -, not {domain!r}.")
    return name


def add_release(
    folder: Path,
    fitted: Fitted,
    origin: Origin,
    terms: str,
    feedback: Feedback,
    guiding: Sequence[Floats] = (),
) -> Path:
    """Write the folder's next release, and return its path.

    `guiding` has the embeddings of the people whose outcomes guided the model. Short sketches of
    them are kept, so that the model is never scored on them.
    """
    encoder = origin.encoder
    assert encoder
    fingerprint = shipped_basis().fingerprint if encoder == ROBERTA else None
    sketches = None
    if guiding:
        sketches = Sketches.of(guiding, sketch_axes(encoder, len(fitted.basis.mean)))
    release = next_release(folder)
    write_release(release, [fitted], encoder, origin.arithmetic, fingerprint, terms, sketches)
    feedback.say(
        f"Wrote {release}. To use it, give {folder} as the models, {fitted.domain} as the domain, "
        f"{fitted.method} as the method, and a k such as {fitted.sizes[-1]}."
    )
    return release
