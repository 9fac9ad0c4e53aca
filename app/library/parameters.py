"""The description of each keyword that several of the library's functions share."""

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

_SHARED = """\
plan : Plan or path, optional
    A design to run again, such as the plan.toml of a report. Other keywords override it.
outcomes : path or data frame, optional
    A table with one row a person, if the outcomes are not beside the texts.
sheet : str, optional
    The Excel sheet of the data.
outcomes_sheet : str, optional
    The Excel sheet of `outcomes`.
encoding : str, optional
    Of text files, if not UTF-8 or Western European.
id_column : str, optional
    The column that names people, or "none" if each row is a person.
text_column : str or list of str, optional
    The columns of texts.
only : str, list of str or dict, optional
    Keep only some rows, as in "speaker=participant", or all but some, as in "speaker!=Ann".
missing : str, number or list of them, optional
    Codes for no answer, such as -99. "mood=9" is a code in one column.
real : str, number or list of them, optional
    Values that look like codes or slips, but are real answers.
outcome : str or list of str, optional
    The columns to predict. With `outcomes`, all of its usable columns by default.
outcomes_id_column : str, optional
    The id column of `outcomes`, or "none" to pair the rows in their order.
categorical : str or list of str, optional
    Columns whose numbers are classes.
scale : str, list of str or dict, optional
    An outcome that sums items, as in "stress=q1,-q2,q3". A minus marks a reversed item.
labels : dict, str or list of str, optional
    The rating labels of an outcome or scale, lowest first, as in {"mood": ["bad", "fair", "good"]}.
    They count from 1, unless each has its number, as in {"mood": {"bad": 0, "good": 1}}.
range : dict, str or list of str, optional
    The lowest and highest answer on offer in an outcome or a scale's items, as in {"mood": (1, 5)}.
control : str or list of str, optional
    Columns that language should add to, such as age.
by : str, optional
    A column of groups, to give accuracy and bias in each.
cluster : str, optional
    A column of clusters, such as schools, or "none" to say that there are none to look for.
repeated : bool, optional
    Each row has its own outcome, as in a diary study.
label_column : str, optional
    The examples' column of labels, if it is not called label, class, code or the like.
domain : str
    "demographics", "personality", "mental-health", or one of your own.
samples : int, optional
    Your number of labelled people, which chooses k. By default they are counted.
k : int, optional
    A number of dimensions, in place of the paper's rule.
method : str, optional
    "pca" (the paper's, and the default), "guided", "named", or one that you fitted.
release : str, optional
    A release of the models, such as "v1". The newest by default.
models : path or str, optional
    A model folder or s3://BUCKET/PREFIX, in place of the shipped models.
other_people : bool, optional
    Your word that none of these people guided a model that has no record of its people.
encoder : str, optional
    A Hugging Face encoder or a local folder, in place of the default.
layer : int, optional
    The hidden state to take. Usually the second-to-last.
precision : {"fast", "exact"}, default "fast"
    "exact" computes in float32.
cache : bool or path, default True
    Whether, or where, to keep vectors so that a stopped run resumes.
scheduler : str, optional
    The address of a Dask cluster to embed on.
quiet : bool, default False
    Print no notes and no progress bars. They go to standard error.
progress : callable, optional
    Is given each stage's title and the share of it that is done, in place of a bar.
"""


def _entries(text: str) -> dict[str, str]:
    """Each parameter's entry in a docstring of numpy's style."""
    entries = {}
    for match in re.finditer(r"(?m)^([\w, ]+) : .*(?:\n {4}.*)*", text):
        for name in match[1].split(", "):
            entries[name] = match[0]
    return entries


def documented(function: Function) -> Function:
    """Add to a docstring the shared keywords that it leaves out. The function is not changed."""
    own = inspect.getdoc(function) or ""
    described = _entries(own)
    shared = _entries(_SHARED)
    lacking = [name for name in inspect.signature(function).parameters if name not in described]
    function.__doc__ = "\n".join([own, *(shared[name] for name in lacking)])
    return function
