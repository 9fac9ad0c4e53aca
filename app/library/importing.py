"""`fewdims.import_pickle`."""

from pathlib import Path

from ..embedding.encoder import ROBERTA
from ..registry.importing import read_pickle
from ..registry.manifest import Corpus
from ..registry.writing import Fitted
from .embeddings import Origin
from .feedback import Feedback
from .own_models import add_release, check_model_folder, own_domain_name
from .parameters import documented
from .shipped import shipped_basis

_TERMS = "This model was imported from a DLATK pickle, and its maker's terms apply."


@documented
def import_pickle(
    data: str | Path, *, domain: str, output: str | Path, quiet: bool = False
) -> Path:
    """Turn a DLATK reduction pickle into a model, and return the folder of its new release.

    Parameters
    ----------
    data : path
        The pickle. Nothing in it is run.
    domain : str
        A name for its domain.
    output : path
        A model folder, to give as `models` later.
    """
    path = Path(data)
    folder = Path(output)
    check_model_folder(folder)
    domain = own_domain_name(domain)
    reduction, people = read_pickle(path)
    shipped_basis().check(reduction.mean[None], f"The embeddings behind {path}")
    corpus = Corpus(name=path.name, people=people, note="A DLATK pickle.")
    fitted = Fitted(domain, "pca", reduction, people, [corpus])
    return add_release(folder, fitted, Origin(ROBERTA), _TERMS, Feedback(quiet))
