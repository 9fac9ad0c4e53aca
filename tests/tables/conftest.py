"""Tables that a test builds, and the steps that a user would take with them."""

import polars as pl
import pytest

import fewdims


@pytest.fixture
def table():
    def build(header, rows):
        cells = [[str(cell) for cell in row] for row in rows]
        return pl.DataFrame(cells, header.split(","), orient="row")

    return build


@pytest.fixture
def advised():
    """The study that one gets by following a piece of the advice with which reading stops."""

    def follow(data, words, choice=0, **options):
        with pytest.raises(fewdims.InputError, match=words) as caught:
            fewdims.read(data, **options)
        remedy = caught.value.remedies[choice]
        return fewdims.read(data, **(options | {remedy.setting: remedy.value}))

    return follow


@pytest.fixture
def saved(tmp_path):
    """The path of a study's saved plan."""

    def save(study):
        fewdims.save_plan(study.plan, tmp_path / "plan.toml")
        return tmp_path / "plan.toml"

    return save
