"""Conversations: an interviewer's or a partner's words are not the person's own."""

import polars as pl

from ..errors import InputError, Remedy
from ..plan.model import EXCEPT, Plan
from . import names, shapes
from .cells import as_numbers, as_text, is_plain, label_keys
from .documents import SPEAKER
from .roles import Role, Roles
from .selection import keeping_also
from .speakers import doubt_about_speakers
from .table import Table

# In a dialogue most turns go back to whoever spoke before last. By chance, a quarter at most do.
_LEAST_SHARE_OF_REPLIES = 0.6
_LEAST_SHARE_OF_QUESTIONS = 0.25  # of an interviewer's turns, of which many only encourage
_ASKS_MORE = 4  # times as often as the other side, which one person's own texts do not
_FEWEST_TURNS = 3  # fewer show no habit
_MOST_SHARE_OF_NEW_LINES = 0.5  # an interviewer follows a script, and so says the same to everyone
_LEAST_SHARE_OF_OWN_LINES = 0.8  # people's own sentences seldom coincide
_ASKS = r"[?\uff1f\u061f]\W*$"  # also the Chinese and the Arabic mark


def doubt_about_turns(table: Table, roles: Roles, plan: Plan) -> InputError | None:
    """The question of whose turns to use, if a column shows that several people speak."""
    texts = [name for name in roles.having(Role.TEXT) if is_plain(table.filled[name])]
    if not roles.id or not roles.having(Role.TEXT):
        return None
    settled = {names.plain(name) for name in plan.only if not name.endswith(EXCEPT)}
    if table.header.documents:
        return None if SPEAKER in settled else doubt_about_speakers(table, roles.id)
    ids = as_text(table.filled[roles.id], table.source)
    if ids.is_unique().all():
        return None
    said = _first_texts(table, texts)
    free = roles.having(Role.OTHER)
    if not plan.outcomes:
        free += roles.having(Role.OUTCOME)
    for column in sorted(free, key=names.is_speaker, reverse=True):
        if names.plain(column) in settled or not is_plain(table.filled[column]):
            continue
        speakers = as_text(table.filled[column], table.source).str.strip_chars()
        turns = pl.DataFrame({"id": ids, "speaker": speakers, "text": said})
        turns = turns.filter(speakers != "")
        if said is not None:
            turns = turns.filter(pl.col("text") != "")
        if _is_conversation(column, turns):
            return _whose_turns(table, column, turns, plan)
    return None


def _first_texts(table: Table, columns: list[str]) -> pl.Series | None:
    if not columns:
        return None
    texts = [as_text(table.filled[name], table.source).replace("", None) for name in columns]
    return pl.select(pl.coalesce(texts)).to_series().fill_null("")


def _is_conversation(column: str, turns: pl.DataFrame) -> bool:
    """A few values within most people's rows may also be days or prompts, so a sign is needed."""
    if names.is_speaker(column):
        return shapes.varies_within_most(turns["speaker"], turns["id"])
    if not shapes.are_few_within_each(turns["speaker"], turns["id"]):
        return False
    speakers = turns["speaker"].unique()
    if any(map(names.is_interviewer, speakers)):
        return True
    if len(speakers) > shapes.MOST_SPEAKERS and not as_numbers(speakers).has_nulls():
        return False  # ratings or counts
    if turns["text"].dtype == pl.String and _has_interviewer(turns):
        return True
    return not names.is_occasion(column) and _alternate(turns)


def _has_interviewer(turns: pl.DataFrame) -> bool:
    """Whether one side asks the questions, or says the same sentences to everybody."""
    side = pl.col("speaker")
    if turns["speaker"].n_unique() > shapes.MOST_SPEAKERS:  # then people go by their own names
        side = pl.col("id").n_unique().over("speaker") > 1
    text = pl.col("text")
    turns = turns.with_columns(is_phrase=shapes.are_phrases(turns["text"]))
    sides = turns.group_by(side.alias("side")).agg(
        turns=pl.len(),
        people=pl.col("id").n_unique(),
        asking=text.str.contains(_ASKS).mean(),
        new=text.n_unique() / pl.len(),
        phrases=pl.col("is_phrase").mean(),
    )
    is_usual = pl.col("people") > turns["id"].n_unique() / 2
    sides = sides.filter(is_usual, pl.col("turns") >= _FEWEST_TURNS)
    if len(sides) < 2:
        return False
    asking = sides["asking"].to_numpy()
    new = sides["new"].to_numpy()
    asks = asking.max() >= max(_LEAST_SHARE_OF_QUESTIONS, _ASKS_MORE * asking.min())
    # "Nothing", on days with no event, is no script.
    has_script = (new <= _MOST_SHARE_OF_NEW_LINES) & (sides["phrases"].to_numpy() > 1 / 2)
    is_scripted = has_script.any() and new.max() >= _LEAST_SHARE_OF_OWN_LINES
    return bool(asks or is_scripted)


def _alternate(turns: pl.DataFrame) -> bool:
    """Whether the rows run A, B, A, B."""
    speaker = pl.col("speaker")
    is_reply = (speaker == speaker.shift(2)) & (speaker != speaker.shift(1))
    has_two_before = pl.col("id") == pl.col("id").shift(2)
    in_order = turns.select("id", "speaker").sort("id", maintain_order=True)
    replies = in_order.select(is_reply.filter(has_two_before)).to_series()
    return len(replies) >= _FEWEST_TURNS and replies.sum() >= _LEAST_SHARE_OF_REPLIES * len(replies)


def _whose_turns(table: Table, column: str, turns: pl.DataFrame, plan: Plan) -> InputError:
    problem = f"each person has turns by several of '{column}'. Say whose to use."
    turns = turns.with_columns(key=label_keys(turns["speaker"]))
    speakers = turns.unique("key", keep="first", maintain_order=True)["speaker"].to_list()
    remedies = []
    are_roles = len(speakers) <= shapes.MOST_SPEAKERS
    in_several = pl.col("id").n_unique().over("key") > 1
    hosts = turns.filter(in_several)["speaker"].unique(maintain_order=True).to_list()
    guests = turns.filter(~in_several)
    one_guest_each = guests["key"].n_unique() == guests["id"].n_unique() == turns["id"].n_unique()
    if hosts and one_guest_each:
        when = "To leave out those who speak with several people"
        remedies.append(keeping_also(plan, when, column + EXCEPT, hosts))
    elif are_roles:
        for name in speakers:
            remedies.append(keeping_also(plan, f"For those of {name!r}", column, [name]))
    else:
        when = f"To name each speaker to keep, as in {column}=NAME"
        remedies.append(Remedy(when, "only"))
    if not are_roles:
        return table.source.error(problem, *remedies, among=speakers)
    remedies.append(keeping_also(plan, "If all are the person's own words", column, speakers))
    return table.source.error(problem, *remedies)
