"""`fewdims.fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ..errors import InputError, Remedy
from ..evaluation.directions import study_directions
from ..plan.keywords import ByColumn, Names
from ..reduction.guided import Guide, fit_guided
from ..reduction.methods import find_method
from ..reduction.moments import Moments
from ..reduction.pca import fit_pca
from ..reduction.transform import Floats, Transform
from ..registry.manifest import Corpus
from ..registry.writing import Fitted
from ..rule import SIZES, parse_count
from ..tables.source import Source
from ..tables.study import Study
from ..tables.table import Table
from .columns import Columns
from .datatypes import Data
from .embeddings import Embedding, Origin
from .feedback import Feedback, Watcher
from .own_models import add_release, check_model_folder, own_domain_name
from .parameters import documented
from .reading import read
from .streaming import Stream, stream_or_table, stream_study

_STRENGTH = 0.7  # of a lab's own studies; on our corpora, 0.7 to 3 score alike
_OWN_TERMS = (
    "A lab fitted this model on its own corpus, and sets its terms. It is neither one of fewdims' "
    "releases nor a model of Ganesan et al. (2021)."
)


@documented
def fit(
    data: Data,
    *,
    domain: str,
    output: str | Path,
    method: str = "pca",
    k: int | str | None = None,
    study: Sequence[tuple[Data, Data] | Study] = (),
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    outcomes: Data | None = None,
    outcome: Names | None = None,
    outcomes_id_column: str | None = None,
    outcomes_sheet: str | None = None,
    categorical: Names | None = None,
    encoder: str | None = None,
    layer: int | None = None,
    precision: str = "fast",
    cache: bool | str | Path = True,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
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
    outcomes : path or data frame, optional
        The scores of the people in `data`, if they are to guide the guided method too.
    outcome : str or list of str, optional
        The columns of scores that guide it. By default, all of a table's usable columns.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    folder = Path(output)
    check_model_folder(folder)
    domain = own_domain_name(domain)
    size = _checked_size(method, k)

    pairs: list[tuple[Data, Data | None]] = [
        (earlier, None) if isinstance(earlier, Study) else earlier for earlier in study
    ]
    # Beside earlier studies, `outcome` alone names their columns, and not those of `data`.
    scores_given = outcomes is not None or bool(outcome and not pairs)
    scores_held = method == "guided" and isinstance(data, Study) and bool(data.outcomes)
    if scores_given or scores_held:
        pairs.append((data, outcomes))
    _check_guidance(method, has_outcomes=bool(pairs))

    # Every study is read, and so checked, before any embedding starts.
    read_people = partial(
        read,
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
    )
    studies = []
    for people, scores in pairs:
        guiding_study = read_people(
            people,
            outcomes=scores,
            outcome=outcome,
            outcomes_id_column=outcomes_id_column,
            outcomes_sheet=outcomes_sheet,
            categorical=categorical,
        )
        feedback.say(*guiding_study.notes)
        studies.append(guiding_study)

    if scores_given:
        corpus = _stream_whole(studies[-1], size, embedding, feedback)
    else:
        columns = Columns(
            id_column=id_column, missing=missing, real=real, sheet=sheet, encoding=encoding
        )
        # Naming the texts or choosing rows needs the whole table.
        needs_whole = isinstance(data, Study | Table) or text_column or only
        opened = data if needs_whole else stream_or_table(data, columns)
        if isinstance(opened, Stream):
            corpus = opened
        else:
            corpus_study = read_people(opened)
            feedback.say(*corpus_study.notes)
            corpus = _stream_whole(corpus_study, size, embedding, feedback)

    moments = _moments(corpus, method, size)
    guidance = _guidance(studies, corpus.origin, embedding, feedback)
    basis = _fit_basis(moments, method, size, guidance, corpus.source)
    corpora = [Corpus(name=corpus.source.name, people=moments.count), *guidance.corpora]
    fitted = Fitted(domain, method, basis, moments.count, corpora)
    return add_release(folder, fitted, corpus.origin, _OWN_TERMS, feedback, guidance.people)


def _stream_whole(study: Study, k: int | None, embedding: Embedding, feedback: Feedback) -> Stream:
    """The people of a corpus that is in memory can be counted before they are embedded."""
    _check_enough_people(int(study.usable.sum()), k, study.source)
    return stream_study(study, embedding, feedback)


def _checked_size(method: str, k: int | str | None) -> int | None:
    """The number of dimensions, or None for a method that is fitted for every k at once."""
    needs_k = find_method(method).fit is not None
    if needs_k and k is None:
        raise InputError(f"{method} is fitted for one size.", Remedy("For 64 features", "k", 64))
    if not needs_k and k is not None:
        raise InputError(f"{method} is fitted for every k at once.", Remedy("To fit it", "k", ...))
    return None if k is None else parse_count(k, "The number of dimensions")


def _check_guidance(method: str, has_outcomes: bool) -> None:
    problem = "The guided method needs outcomes, and no other method takes them."
    if has_outcomes and method != "guided":
        raise InputError(problem, Remedy("To be guided by them", "method", "guided"))
    if method == "guided" and not has_outcomes:
        raise InputError(problem, Remedy("To name earlier studies", "study"))


def _check_enough_people(people: int, k: int | None, source: Source) -> None:
    """Once centred, n people span at most n - 1 dimensions."""
    dimensions = k or 1
    if people <= dimensions:
        raise source.error(
            f"a fit needs more than {dimensions} people with text, and it has {people}."
        )


def _moments(corpus: Stream, method: str, k: int | None) -> Moments:
    moments = Moments(corpus.blocks, find_method(method).keep)
    _check_enough_people(moments.count, k, corpus.source)
    if not moments.covariance.any():
        raise corpus.source.error("everybody in it has the same embedding.")
    return moments


@dataclass
class _Guidance:
    """What labelled studies give the guided method. `people` has their embeddings, by study."""

    directions: list[Floats] = field(default_factory=list)
    people: list[Floats] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)


def _guidance(
    studies: Sequence[Study], origin: Origin, embedding: Embedding, feedback: Feedback
) -> _Guidance:
    """The studies must be embedded by the encoder in the corpus's `origin`."""
    guidance = _Guidance()
    for study in studies:
        stream = stream_study(study, embedding, feedback)
        encoder = stream.origin.encoder
        if not (encoder and origin.encoder and encoder.same_as(origin.encoder)):
            raise study.source.error(f"it was embedded by {encoder}, not {origin.encoder}.")
        vectors = np.concatenate(list(stream.blocks))
        labelled = np.isfinite([outcome.values for outcome in study.outcomes]).any(axis=0)
        names = [outcome.name for outcome in study.outcomes]
        people = int(study.usable.sum())
        guidance.directions += study_directions(vectors, study.outcomes)
        guidance.people.append(vectors[labelled])
        guidance.corpora.append(Corpus(name=study.source.name, people=people, outcomes=names))
    return guidance


def _fit_basis(
    moments: Moments, method: str, k: int | None, guidance: _Guidance, source: Source
) -> Transform:
    kind = find_method(method)
    # One thread adds in one order, so that the same embeddings give a matrix the same bytes.
    with threadpool_limits(1 if kind.cut else None):
        if kind.fit and k:
            rank = min(fit_pca(moments).k, len(moments.mean) - 1)
            if k > rank:
                raise source.error(f"its rank is {rank}, so k can be at most that.")
            return kind.fit(moments, k)
        if method != "guided":
            return fit_pca(moments)
        basis = fit_guided([moments], [Guide(guidance.directions, _STRENGTH)], moments.mean)
    smallest_size = SIZES[0]
    if basis.k < smallest_size:
        raise source.error(f"the guided method needs more than {smallest_size} different people.")
    return basis
