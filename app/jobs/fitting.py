"""The jobs `fit` and `import`, which write a lab's own model folder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ..embedding.encoder import ROBERTA, WIDTH
from ..embedding.fingerprint import HOW_TO_EMBED, Fingerprint
from ..errors import InputError
from ..evaluation.directions import study_directions
from ..files import check_output_folder
from ..progress import Say
from ..reduction.guided import Guide, fit_guided
from ..reduction.methods import METHODS, find_method
from ..reduction.moments import Moments
from ..reduction.pca import fit_pca
from ..reduction.transform import Floats, Transform
from ..registry.catalogue import Catalogue
from ..registry.importing import read_pickle
from ..registry.manifest import MANIFEST, NAME, Corpus
from ..registry.writing import Fitted, next_release, write_release
from ..rule import SIZES, domain_name, parse_count
from ..tables.embeddings import Embeddings
from ..tables.messages import Messages
from ..tables.people import open_people, read_people
from ..tables.source import Source
from .inputs import Labels, Options, describe
from .origin import Origin

_BLOCK_PEOPLE = 1024
_STRENGTH = 0.7  # of a lab's own studies; on our corpora, 0.7 to 3 score alike
_OWN_TERMS = (
    "A lab fitted this model on its own corpus, and sets its terms. It is neither one of fewdims' "
    "releases nor a model of Ganesan et al. (2021)."
)


@dataclass(frozen=True)
class Recipe:
    domain: str
    method: str = "pca"
    k: object = None
    studies: Sequence[tuple[Source, Labels]] = ()

    def __post_init__(self) -> None:
        per_k = find_method(self.method).fit is not None
        if per_k and self.k is None:
            raise InputError(f"{self.method} is fitted for one size, so give --k, such as --k 64.")
        if not per_k and self.k is not None:
            raise InputError(f"{self.method} is fitted for every k at once. Give --k to reduce.")
        if bool(self.studies) != (self.method == "guided"):
            raise InputError("--method guided goes together with --outcomes or --study.")


def _check_target(domain: str, folder: Path) -> str:
    check_output_folder(folder)
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} is a release, which never changes. Give the folder above it.")
    if not re.fullmatch(NAME, name := domain_name(domain)):
        raise InputError(f"A domain's name takes the letters a to z, digits and -, not {domain!r}.")
    return name


def _roberta_fingerprint() -> Fingerprint:
    fingerprint = Catalogue().models[0].release.fingerprint
    assert fingerprint
    return fingerprint


def _blocks(
    people: Messages | Iterable[Embeddings], source: Source, options: Options
) -> tuple[Iterator[Floats], Origin]:
    """Vectors a block at a time, and what made them."""
    if isinstance(people, Messages):
        embedding = options.embedding()
        rows = embedding.stream(people.people)
        return map(np.array, iter(lambda: list(islice(rows, _BLOCK_PEOPLE)), [])), Origin.of(
            embedding
        )
    origin = Origin.beside(source)
    origin.encoder = origin.encoder or ROBERTA

    def checked(block: Embeddings) -> Floats:
        if origin.encoder == ROBERTA:
            if (width := block.vectors.shape[1]) != WIDTH:
                raise source.error(f"it has {width} dimensions, not {WIDTH}. {HOW_TO_EMBED}", 1)
            fingerprint.check(block.vectors, str(source))
        return block.vectors

    fingerprint = _roberta_fingerprint()
    return map(checked, people), origin


def fit_file(source: Source, recipe: Recipe, folder: Path, options: Options, say: Say) -> None:
    domain, method = _check_target(recipe.domain, folder), METHODS[recipe.method]
    k = None if recipe.k is None else parse_count(recipe.k, "k")
    studies = []
    for study, labels in recipe.studies:  # all are checked before any embedding starts
        theirs = read_people(study)
        describe(theirs, study, say)
        studies.append((study, theirs, labels.read(theirs, say).outcomes))
    people = open_people(source)
    if isinstance(people, Messages):
        describe(people, source, say)
        _check_rank(sum(people.usable), k, source)
    blocks, origin = _blocks(people, source, options)
    moments = Moments(blocks, method.keep)
    _check_rank(moments.count, k, source)
    if not moments.covariance.any():
        raise source.error("everybody in it has the same embedding.")
    corpora = [Corpus(name=source.path.name, people=moments.count)]
    directions = []
    for study, theirs, outcomes in studies:
        parts, made = _blocks(theirs if isinstance(theirs, Messages) else [theirs], study, options)
        if not (made.encoder and origin.encoder and made.encoder.same_as(origin.encoder)):
            raise study.error(f"it was embedded by {made.encoder}, not by {origin.encoder}.")
        directions += study_directions(np.concatenate(list(parts)), outcomes)
        names = [outcome.name for outcome in outcomes]
        corpora.append(Corpus(name=study.path.name, people=sum(theirs.usable), outcomes=names))
    basis: Transform
    with threadpool_limits(1 if method.cut else None):
        if method.fit and k:
            if k > (rank := min(fit_pca(moments).k, len(moments.mean) - 1)):
                raise source.error(f"its rank is {rank}, so k can be at most that.")
            basis = method.fit(moments, k)
        else:
            guides = [Guide(directions, _STRENGTH)]
            basis = fit_guided([moments], guides, moments.mean) if studies else fit_pca(moments)
    if studies and basis.k < SIZES[0]:
        raise source.error(f"the guided method needs more than {SIZES[0]} different people.")
    _write(
        folder,
        Fitted(domain, recipe.method, basis, moments.count, corpora),
        origin,
        _OWN_TERMS,
        say,
    )


def _check_rank(people: int, k: int | None, source: Source) -> None:
    if people <= (k or 1):
        raise source.error(f"a fit needs more than {k or 1} people with text, and it has {people}.")


def import_file(path: Path, domain: str, folder: Path, say: Say) -> None:
    domain = _check_target(domain, folder)
    reduction, people = read_pickle(path)
    _roberta_fingerprint().check(reduction.mean[None], f"The embeddings behind {path}")
    corpus = Corpus(name=path.name, people=people, note="A DLATK pickle.")
    terms = "This model was imported from a DLATK pickle, and its maker's terms apply."
    _write(folder, Fitted(domain, "pca", reduction, people, [corpus]), Origin(ROBERTA), terms, say)


def _write(folder: Path, fitted: Fitted, origin: Origin, terms: str, say: Say) -> None:
    assert origin.encoder
    fingerprint = _roberta_fingerprint() if origin.encoder == ROBERTA else None
    release = next_release(folder)
    write_release(release, [fitted], origin.encoder, origin.arithmetic, fingerprint, terms)
    say(
        f"Wrote {release}, with up to {fitted.basis.k} dimensions. Use it with: --models {folder} "
        f"--domain {fitted.domain} --method {fitted.method} --k {fitted.sizes[-1]}"
    )
