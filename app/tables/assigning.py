"""Giving each column its role: what the plan says, and then a search for what it leaves open."""

from collections.abc import Collection, Mapping, Sequence

from ..choices import NO_ID
from ..errors import Remedy
from ..plan.model import Plan
from . import names, shapes
from .cells import as_text, is_plain
from .documents import SPEAKER
from .id_search import SPEAKER_NAMES, Search, find_id
from .roles import Role, Roles
from .speakers import doubt_about_speakers
from .survey_tools import survey_records
from .table import Table
from .text_search import find_texts

_LABEL_NAMES = ("label", "class", "category", "code", "theme", "intent", "topic")


def study_roles(table: Table, scores: Table | None, plan: Plan) -> tuple[Roles, Roles | None]:
    """Of the texts' table, and of `scores` if that table of outcomes is another one."""
    of_texts: dict[Role, Sequence[str]] = {
        Role.ID: _listed(plan.id_column),
        Role.TEXT: plan.text_columns,
    }
    of_scores: dict[Role, Sequence[str]] = {
        Role.OUTCOME: plan.outcome_columns,
        Role.ITEM: plan.items,
        Role.COVARIATE: plan.covariates,
    }
    open_outcomes = [Role.OUTCOME] if scores and not plan.outcomes else []
    clusters = plan.cluster_columns
    if scores is None or scores is table:
        roles = _assign(table, of_texts | of_scores, [Role.ID, Role.TEXT, *open_outcomes], clusters)
        score_roles = None
    else:
        # A control may stand beside the texts, and an outcome is never embedded as well.
        of_texts[Role.COVARIATE] = [name for name in plan.covariates if not scores.has(name)]
        of_texts[Role.OUTCOME] = [name for name in plan.outcome_columns if table.has(name)]
        roles = _assign(table, of_texts, [Role.ID, Role.TEXT], clusters)
        of_scores[Role.COVARIATE] = [name for name in plan.covariates if scores.has(name)]
        of_scores[Role.ID] = _listed(plan.outcomes_id_column)
        score_roles = _assign(
            scores, of_scores, [Role.ID, *open_outcomes], clusters, partner=roles.id
        )
    _check_turns(table, roles, plan.only)
    return roles, score_roles


def row_roles(
    table: Table, plan: Plan, label: str | None, needed: bool
) -> tuple[Roles, str | None]:
    """For texts that count one a row. Their id column, if one is sure, is only carried along."""
    if label and (needed or table.has(label)):
        labels = [label]
    else:
        free = [column for column in table.columns if column not in plan.text_columns]
        usual = [column for column in free if names.plain(column) in _LABEL_NAMES]
        labels = usual if len(usual) == 1 else []
    if needed and not labels:
        problem = "it is not clear which column holds the labels."
        raise table.source.error(problem, Remedy("To name it", "label_column"), among=table.columns)
    said = {Role.ID: _listed(plan.id_column), Role.TEXT: plan.text_columns, Role.LABEL: labels}
    roles = _assign(table, said, [Role.TEXT]).sure()
    id_column = roles.id
    if not plan.id_column:
        id_column = find_id(Search(table, roles.having(Role.OTHER))).column
    roles.give(Role.OTHER, _listed(id_column))
    return roles, id_column


def _assign(
    table: Table,
    said: Mapping[Role, Sequence[str]],
    find: Collection[Role],
    clusters: Sequence[str] = (),
    partner: str | None = None,
) -> Roles:
    """The roles to `find` are looked for only if nothing is `said` of them.

    They are never found among the columns of `clusters`.
    """
    roles = Roles(dict.fromkeys(table.columns, Role.OTHER))
    for role, columns in said.items():
        for name in columns:
            if role == Role.ID and name == NO_ID:
                continue
            column = table.find(name)
            if roles.of[column] not in (Role.OTHER, role):
                problem = f"'{column}' cannot be both {roles.of[column]} and {role}."
                raise table.source.error(problem)
            roles.give(role, [column])
    set_aside = _set_aside(table, roles, clusters)
    wanted = {role for role in find if not said.get(role)}
    if Role.TEXT in wanted and not table.holds_embeddings:
        find_texts(table, roles)
    if Role.ID in wanted and (roles.having(Role.TEXT) or not roles.doubt):
        free = roles.having(Role.OTHER)
        finding = find_id(Search(table, free, by_name=Role.TEXT not in find, partner=partner))
        roles.give(Role.ID, _listed(finding.column), finding.doubt)
    if Role.OUTCOME in wanted:
        records = survey_records(table.columns)
        free = [column for column in roles.having(Role.OTHER) if column not in records]
        roles.give(Role.OUTCOME, [column for column in free if not _names_people(column)])
    roles.of.update(dict.fromkeys(set_aside, Role.OTHER))
    return roles


def _set_aside(table: Table, roles: Roles, clusters: Sequence[str]) -> list[str]:
    """Hide from the searches those columns of clusters that have no role, and list them."""
    hidden = []
    for column in map(table.find, filter(table.has, clusters)):
        role = roles.of[column]
        if role in (Role.ID, Role.TEXT):
            raise table.source.error(f"'{column}' cannot be both {role} and cluster.")
        if role == Role.OTHER:
            roles.of[column] = Role.COVARIATE
            hidden.append(column)
    return hidden


def _names_people(column: str) -> bool:
    return names.is_id(column) or names.ends_in_id(column) or names.is_unnamed(column)


def _check_turns(table: Table, roles: Roles, chosen: Collection[str]) -> None:
    """An interviewer's words are not the person's. The `chosen` columns have been settled."""
    if not roles.id or roles.doubt:
        return
    unsettled = SPEAKER_NAMES - set(map(names.plain, chosen))
    if SPEAKER in unsettled:
        roles.doubt = doubt_about_speakers(table, roles.id)
        if roles.doubt:
            return
    for column in roles.having(Role.OTHER):
        if names.plain(column) not in unsettled or not is_plain(table.filled[column]):
            continue
        speakers = as_text(table.filled[column], table.source)
        ids = as_text(table.filled[roles.id], table.source)
        if shapes.takes_turns(speakers, ids):
            remedies = [
                Remedy(f"For those of {name!r}", "only", [f"{column}={name}"])
                for name in speakers.unique(maintain_order=True)
            ]
            problem = f"each person has turns by several of '{column}'. Say whose to use."
            roles.doubt = table.source.error(problem, *remedies)
            return


def _listed(column: str | None) -> Sequence[str]:
    return [column] if column else []
