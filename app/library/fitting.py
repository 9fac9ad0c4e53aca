"""`fewdims.fit` and `fewdims.import_pickle`, which write a lab's own model folder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..embedding.encoder import ROBERTA
from ..errors import InputError, Remedy
from ..evaluation.directions import study_directions
from ..files import check_output_folder
from ..reduction.guided import Guide, fit_guided
from ..reduction.methods import find_method
from ..reduction.moments import Moments
from ..reduction.pca import fit_pca
from ..reduction.sketches import Sketches
from ..reduction.transform import Floats, Transform
from ..registry.importing import read_pickle
from ..registry.manifest import MANIFEST, NAME, Corpus
from ..registry.writing import Fitted, next_release, write_release
from ..rule import SIZES, domain_name, parse_count
from ..tables.marks import Marks
from ..tables.output import read_record
from ..tables.source import Source
from ..tables.study import Study, stream_embeddings
from ..tables.table import Table, join, read_blocks
from .embeddings import Embedding, Origin, text_embedder
from .guidance import shipped_basis, sketch_axes
from .keywords import Feedback, pick, takes
from .reading import READING, Data, Files, locate, read_aloud

_BLOCK_PEOPLE = 1024
_STRENGTH = 0.7  # of a lab's own studies; on our corpora, 0.7 to 3 score alike
_OWN_TERMS = (
    "A lab fitted this model on its own corpus, and sets its terms. It is neither one of fewdims' "
    "releases nor a model of Ganesan et al. (2021)."
)


def _check_target(domain: str, folder: Path) -> str:
    check_output_folder(folder)
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} is a release, which never changes. Give the folder above it.")
    if not re.fullmatch(NAME, name := domain_name(domain)):
        raise InputError(f"A domain's name takes the letters a to z, digits and -, not {domain!r}.")
    return name


def _checked(blocks: Iterator[Floats], source: Source) -> tuple[Iterator[Floats], Origin]:
    origin = Origin.recorded(read_record(source.path))
    if origin.encoder not in (None, ROBERTA):
        return blocks, origin
    shipped = shipped_basis()
    return (shipped.check(block, str(source)) for block in blocks), replace(origin, encoder=ROBERTA)


def _blocks(study: Study, options: dict[str, Any]) -> tuple[Iterator[Floats], Origin]:
    """Vectors a block at a time, and what made them."""
    if study.embeddings is not None:
        return _checked(iter([study.embeddings]), study.source)
    rows = (embedder := text_embedder(options)).stream(study.texts or [])
    return map(np.array, iter(lambda: list(islice(rows, _BLOCK_PEOPLE)), [])), Origin.of(embedder)


def _corpus(
    data: Data, k: int | None, options: dict[str, Any]
) -> tuple[Source, Iterator[Floats], Origin]:
    """A file of embeddings can outgrow memory, so it is never held whole."""
    options = options | {"outcomes": None, "outcome": None}
    files, marks = pick(Files(), options), pick(Marks(), options)
    if not (isinstance(data, Study | Table) or marks.text_column or marks.only):
        blocks = read_blocks(
            *locate(data, marks.id_column, sheet=files.sheet, encoding=files.encoding)
        )
        tables = chain([first := next(blocks)], blocks)
        if first.holds_embeddings:
            return first.source, *_checked(stream_embeddings(tables, marks), first.source)
        data = join(tables)
    study = read_aloud(data, options)
    _check_rank(int(study.usable.sum()), k, study.source)
    return study.source, *_blocks(study, options)


@takes(*READING, Embedding, Feedback)
def fit(
    data: Data,
    *,
    domain: str,
    output: str | Path,
    method: str = "pca",
    k: int | str | None = None,
    study: Sequence[tuple[Data, Data] | Study] = (),
    **options: Any,
) -> Path:
    """Fit a reduction on a corpus of your own, and return the folder of its new release.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts or embeddings.
    domain : str
        A name for your domain.
    output : path
        A model folder, to give as `models` later. Each fit adds a release to it.
    method : {"pca", "guided", "fa", "nmf", "autoencoder"}, default "pca"
    k : int, optional
        The number of dimensions, for the last three methods.
    study : list of Study, or of (people, outcomes) pairs, optional
        Earlier studies that guide the guided method.
    """
    domain, kind = _check_target(domain, folder := Path(output)), find_method(method)
    if kind.fit and k is None:
        raise InputError(f"{method} is fitted for one size.", Remedy("For 64 features", "k", 64))
    if not kind.fit and k is not None:
        raise InputError(f"{method} is fitted for every k at once.", Remedy("To fit it", "k", ...))
    k = None if k is None else parse_count(k, "The number of dimensions")
    pairs = [(each, None) if isinstance(each, Study) else each for each in study]
    own = options.get("outcomes") is not None or (options.get("outcome") and not pairs)
    if own or (method == "guided" and isinstance(data, Study) and data.outcomes):
        pairs.append((data, options.get("outcomes")))
    if bool(pairs) != (method == "guided"):
        raise InputError(
            "The guided method needs outcomes, and no other method takes them.",
            Remedy("To be guided by them", "method", "guided")
            if pairs
            else Remedy("To name earlier studies", "study"),
        )
    # All are checked before any embedding starts.
    studies = [read_aloud(people, options | {"outcomes": scores}) for people, scores in pairs]
    source, blocks, origin = _corpus(studies[-1] if own else data, k, options)
    moments = Moments(blocks, kind.keep)
    _check_rank(moments.count, k, source)
    if not moments.covariance.any():
        raise source.error("everybody in it has the same embedding.")
    corpora = [Corpus(name=source.name, people=moments.count)]
    directions, guiding = [], []
    for earlier in studies:
        parts, made = _blocks(earlier, options)
        if not (made.encoder and origin.encoder and made.encoder.same_as(origin.encoder)):
            raise earlier.source.error(f"it was embedded by {made.encoder}, not {origin.encoder}.")
        directions += study_directions(vectors := np.concatenate(list(parts)), earlier.outcomes)
        guiding.append(vectors[np.isfinite([o.values for o in earlier.outcomes]).any(0)])
        names, people = [outcome.name for outcome in earlier.outcomes], int(earlier.usable.sum())
        corpora.append(Corpus(name=earlier.source.name, people=people, outcomes=names))
    basis: Transform
    with threadpool_limits(1 if kind.cut else None):
        if kind.fit and k:
            if k > (rank := min(fit_pca(moments).k, len(moments.mean) - 1)):
                raise source.error(f"its rank is {rank}, so k can be at most that.")
            basis = kind.fit(moments, k)
        else:
            guides = [Guide(directions, _STRENGTH)]
            basis = fit_guided([moments], guides, moments.mean) if studies else fit_pca(moments)
    if studies and basis.k < SIZES[0]:
        raise source.error(f"the guided method needs more than {SIZES[0]} different people.")
    fitted = Fitted(domain, method, basis, moments.count, corpora)
    return _write(folder, fitted, origin, _OWN_TERMS, options, guiding)


def _check_rank(people: int, k: int | None, source: Source) -> None:
    if people <= (k or 1):
        raise source.error(f"a fit needs more than {k or 1} people with text, and it has {people}.")


@takes(Feedback)
def import_pickle(data: str | Path, *, domain: str, output: str | Path, **options: Any) -> Path:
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
    domain, path = _check_target(domain, Path(output)), Path(data)
    reduction, people = read_pickle(path)
    shipped_basis().check(reduction.mean[None], f"The embeddings behind {path}")
    corpus = Corpus(name=path.name, people=people, note="A DLATK pickle.")
    terms = "This model was imported from a DLATK pickle, and its maker's terms apply."
    fitted = Fitted(domain, "pca", reduction, people, [corpus])
    return _write(Path(output), fitted, Origin(ROBERTA), terms, options)


def _write(
    folder: Path,
    fitted: Fitted,
    made: Origin,
    terms: str,
    options: dict[str, Any],
    guiding: Sequence[Floats] = (),
) -> Path:
    assert made.encoder
    fingerprint = shipped_basis().fingerprint if made.encoder == ROBERTA else None
    axes = sketch_axes(made.encoder, len(fitted.basis.mean))
    sketches = Sketches.of(guiding, axes) if guiding else None
    release = next_release(folder)
    write_release(release, [fitted], made.encoder, made.arithmetic, fingerprint, terms, sketches)
    pick(Feedback(), options).say(
        f"Wrote {release}. To use it, give {folder} as the models, {fitted.domain} as the domain, "
        f"{fitted.method} as the method, and a k such as {fitted.sizes[-1]}."
    )
    return release
