"""`fewdims.load`."""

from ..errors import InputError
from ..reduction.transform import Transform
from ..registry.catalogue import ModelRequest
from ..registry.links import load_link
from ..registry.stores import Location


def load(
    domain: str,
    samples: int | None = None,
    k: int | None = None,
    method: str = "pca",
    *,
    models: Location = None,
    release: str | None = None,
    sha256: str | None = None,
) -> Transform:
    """The reduction for a domain and a number of labelled people (or a k), or at a permanent link.

    The result has `.k`, `.mean`, `.transform(X)` and, unless the method is nmf or autoencoder,
    `.matrix`. `sha256` pins a link to the checksum of that file or of its .npz.
    The other parameters are those of `fewdims.reduce`.
    """
    if str(domain).startswith(("http://", "https://")):
        chose_a_model = any(option is not None for option in (samples, k, models, release))
        if chose_a_model or method != "pca":
            raise InputError("A link names one matrix, so it takes no option but sha256.")
        return load_link(domain, sha256)
    if sha256:
        raise InputError("sha256 goes with a link. To pin an installed model, give release.")
    request = ModelRequest(
        domain=domain, samples=samples, k=k, method=method, release=release, models=models
    )
    return request.select().reduction()
