"""The schema of `evidence.json`: the task suite's scores for a release."""

from pydantic import BaseModel

# Mean r by number of labelled people, then by features such as "pca-64" or "full".
Scores = dict[int, dict[str, float]]


class SuiteTask(BaseModel):
    corpus: str
    outcome: str
    domain: str
    people: int
    apart: bool  # other people of the same corpus guided the model that scored it
    scores: Scores
    first_k: dict[int, int]  # by the paper's protocol


class ScoreTable(BaseModel):
    """A small table of mean r: `rows[row][column]`."""

    title: str
    method: str
    rows: dict[str, dict[str, float]]


class Evidence(BaseModel):
    credits: dict[str, str]
    tasks: list[SuiteTask]
    comparisons: dict[str, ScoreTable]
