"""Overriding a plan with the library's keywords. A keyword that is None changes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from ..choices import BASELINES, NO_CLUSTERS
from ..errors import InputError
from .codings import Labels, Ranges, lowest_and_highest, numbered_labels, split
from .model import Coding, Plan, PlannedControl, PlannedOutcome

Names = str | Iterable[str]  # one column, or several
Values = str | float | Iterable[str | float]
ByColumn = Values | Mapping[str, Values]  # as in -99, "mood=9" or {"mood": 9}
Scales = Names | Mapping[str, Names]  # as in "stress=q1,-q2" or {"stress": ["q1", "-q2"]}
Likes = Names | Mapping[str, str | PathLike[str]]


def with_reading(
    plan: Plan,
    *,
    sheet: str | None = None,
    outcomes_sheet: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    outcome: Names | None = None,
    outcomes_id_column: str | None = None,
    categorical: Names | None = None,
    scale: Scales | None = None,
    labels: Labels | None = None,
    range: Ranges | None = None,
    control: Names | None = None,
    by: str | None = None,
    cluster: str | None = None,
    repeated: bool | None = None,
) -> Plan:
    """The plan with the keywords of `fewdims.read`. What is named again keeps its coding."""
    plan = _with(
        plan,
        sheet=sheet,
        outcomes_sheet=outcomes_sheet,
        encoding=encoding,
        id_column=id_column,
        outcomes_id_column=outcomes_id_column,
        by=by,
        repeated=None if repeated is None else bool(repeated),
    )
    if text_column is not None:
        plan = replace(plan, text_columns=listed(text_column))
    if only is not None:
        plan = _with_values(plan, "only", _rows_to_keep(only))
    if missing is not None:
        plan = _with_values(plan, "missing", _codes(missing))
    if real is not None:
        plan = _with_values(plan, "real", _codes(real))
    if outcome is not None:
        plan = _with_outcomes(plan, listed(outcome))
    if scale is not None:
        plan = _with_scales(plan, _scales(scale), keep_others=outcome is not None)
    if control is not None:
        earlier = {planned.name: planned for planned in plan.controls}
        controls = [earlier.get(name, PlannedControl(name=name)) for name in listed(control)]
        plan = replace(plan, controls=tuple(controls))
    if categorical is not None:
        plan = replace(plan, categorical=listed(categorical))
    if labels is not None:
        said = _by_name(labels, "mood=never,sometimes,often")
        numbered = {name: numbered_labels(name, given) for name, given in said.items()}
        plan = replace(plan, labels={**plan.labels, **numbered})
    if range is not None:
        said = _by_name(range, "mood=1,5")
        limits = {name: lowest_and_highest(name, given) for name, given in said.items()}
        plan = replace(plan, range={**plan.range, **limits})
    if cluster is not None:
        plan = _with_cluster(plan, str(cluster))
    return plan


def with_analyses(
    plan: Plan,
    *,
    encoder: str | PathLike[str] | None = None,
    layer: int | None = None,
    precision: str | None = None,
    domain: str | None = None,
    method: str | None = None,
    samples: int | None = None,
    k: int | None = None,
    release: str | None = None,
    other_people: bool | None = None,
    like: Likes | None = None,
    seed: int | None = None,
    draws: int | None = None,
    explain: bool | None = None,
    disattenuate: Sequence[float] | None = None,
    compare: bool | Names | None = None,
    compare_draws: int | None = None,
    compare_encoder: str | PathLike[str] | None = None,
    vectors: str | PathLike[str] | None = None,
) -> Plan:
    """The plan with the further keywords of `fewdims.evaluate`."""
    # What a replaced setting chose must go with it: k, the release, or the encoder's layer.
    if samples is not None:
        plan = replace(plan, k=None)
    elif k is not None:
        plan = replace(plan, samples=None)
    if _changes(plan.method, method) or _changes(plan.domain, domain):
        plan = replace(plan, release=None)
    if _changes(plan.encoder, encoder):
        plan = replace(plan, layer=None)
    if compare is False:
        plan = replace(plan, compare=(), compare_draws=None, compare_encoder=None, vectors=None)
    elif compare is not None:
        plan = replace(plan, compare=_baselines(compare))
    plan = _with(
        plan,
        encoder=None if encoder is None else str(encoder),
        layer=layer,
        precision=precision,
        domain=domain or None,
        method=method,
        samples=samples,
        k=k,
        release=release,
        other_people=None if other_people is None else bool(other_people),
        seed=seed,
        draws=draws,
        explain=None if explain is None else bool(explain),
        disattenuate=None if disattenuate is None else tuple(disattenuate),
        compare_draws=compare_draws,
        compare_encoder=None if compare_encoder is None else str(compare_encoder),
        vectors=None if vectors is None else str(vectors),
    )
    if not plan.compare and (plan.compare_draws or plan.compare_encoder or plan.vectors):
        plan = replace(plan, compare=tuple(BASELINES))
    if like is not None:
        plan = replace(plan, like=_constructs(like))
    return plan


def listed(value: object) -> tuple[str, ...]:
    """One value, several or None, as strings."""
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(str(each) for each in value)
    return (str(value),)


def pair(said: str, example: str) -> tuple[str, str]:
    """The two sides of name=value."""
    name, _, value = said.partition("=")
    if not (name.strip() and value.strip()):
        raise InputError(f"{said!r} must have a name and a value, as in {example}.")
    return name.strip(), value.strip()


def _changes(planned: str | None, given: object) -> bool:
    return planned is not None and given is not None and str(given) != planned


def _with(plan: Plan, **values: Any) -> Plan:
    return replace(plan, **{name: value for name, value in values.items() if value is not None})


def _with_values(plan: Plan, name: str, values: Any) -> Plan:
    """Values that were withheld join those that were saved. Otherwise they replace them."""
    if name in plan.withheld:
        saved = getattr(plan, name)
        values = {**saved, **values} if name == "only" else (*saved, *values)
    withheld = tuple(other for other in plan.withheld if other != name)
    return _with(plan, withheld=withheld, **{name: values})


def _with_cluster(plan: Plan, cluster: str) -> Plan:
    """What is stated replaces whatever was found for each outcome."""
    if cluster.casefold() == NO_CLUSTERS:
        cluster = NO_CLUSTERS
    outcomes = [replace(outcome, cluster=None) for outcome in plan.outcomes]
    return replace(plan, cluster=cluster, outcomes=tuple(outcomes))


def _with_outcomes(plan: Plan, names: Sequence[str]) -> Plan:
    """A name may be that of one of the plan's scales."""
    earlier = {planned.name: planned for planned in plan.outcomes}
    outcomes = [earlier.get(name, PlannedOutcome(name=name)) for name in names]
    return replace(plan, outcomes=tuple(outcomes))


def _with_scales(plan: Plan, scales: Mapping[str, Sequence[str]], keep_others: bool) -> Plan:
    """Scales come first. One whose items have not changed keeps its coding."""
    earlier = {planned.name: planned for planned in plan.scales}
    outcomes = []
    for name, signed in scales.items():
        if not signed:
            raise InputError(f"The scale {name!r} has no items. Give them as in stress=q1,-q2,q3.")
        items = tuple(item.removeprefix("-") for item in signed)
        turned = tuple(item.removeprefix("-") for item in signed if item.startswith("-"))
        before = earlier.get(name, PlannedOutcome(name=name))
        coding = before.coding if set(before.items) == set(items) else Coding()
        outcomes.append(replace(before, items=items, reversed=turned, coding=coding))
    for outcome in plan.outcomes:
        if not outcome.items or (keep_others and outcome.name not in scales):
            outcomes.append(outcome)
    return replace(plan, outcomes=tuple(outcomes))


def _rows_to_keep(only: ByColumn) -> dict[str, tuple[str, ...]]:
    if isinstance(only, Mapping):
        return {str(column): listed(values) for column, values in only.items()}
    kept: dict[str, tuple[str, ...]] = {}
    for said in listed(only):
        column, value = pair(said, "speaker=participant")
        kept[column] = (*kept.get(column, ()), value)
    return kept


def _codes(codes: ByColumn) -> tuple[str, ...]:
    if isinstance(codes, Mapping):
        return tuple(f"{column}={code}" for column, own in codes.items() for code in listed(own))
    return listed(codes)


def _scales(scale: Scales) -> dict[str, Sequence[str]]:
    """Each scale's items, with a minus before those that are reversed."""
    given: Mapping[str, Names]
    if isinstance(scale, Mapping):
        given = scale
    else:
        given = dict(pair(said, "stress=q1,-q2,q3") for said in listed(scale))
    scales: dict[str, Sequence[str]] = {}
    for name, items in given.items():
        if isinstance(items, str):
            scales[str(name)] = split(items)
        else:
            scales[str(name)] = listed(items)
    return scales


def _by_name(said: Labels | Ranges, example: str) -> dict[str, Any]:
    if isinstance(said, Mapping):
        return {str(name): value for name, value in said.items()}
    return dict(pair(each, example) for each in listed(said))


def _constructs(like: Likes) -> dict[str, str]:
    if isinstance(like, Mapping):
        return {str(outcome): str(construct) for outcome, construct in like.items()}
    return dict(pair(said, "phq9=depression") for said in listed(like))


def _baselines(compare: bool | Names) -> tuple[str, ...]:
    """In their usual order. To name none is to ask for all, as a bare --compare does."""
    names = () if compare is True else listed(compare)
    known = [name for name in BASELINES if name in names]
    unknown = [name for name in names if name not in BASELINES]  # the Plan refuses these
    return (*known, *unknown) or tuple(BASELINES)
