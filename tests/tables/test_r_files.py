"""Files that R itself has written."""

import gzip
import shutil
import subprocess
from datetime import date, datetime

import pytest

import fewdims
from fewdims import InputError
from fewdims.errors import TooLargeError
from fewdims.tables.source import Source
from fewdims.tables.table import read_table

SCRIPT = r"""
n <- 24
four <- function(values) rep(values, length.out = n)
haven <- c("haven_labelled", "vctrs_vctr", "double")
study <- data.frame(id = n:1, text = four(c("Caf\u00e9 at noon.", "It rained.", NA, "I slept.")))
study$text[2] <- iconv("D\u00e9j\u00e0 vu.", "UTF-8", "latin1")
alarm <- ordered(four(c("calm", "wary", "panicky")), c("calm", "wary", "tense", "panicky"))
alarm[n] <- NA
phq <- c("Not at all", "Several days", "More than half the days", "Nearly every day")
saveRDS(data.frame(id = 1:n, text = "Hi", alarm, phq = ordered(four(phq), phq)), "ordered.rds")
study$town <- factor(four(c("York", NA, "Ayr", "Ayr")), c("York", "Ayr"))
study$mood <- structure(four(c(1, 2, 3, 9)), class = haven, label = "Your mood", na_values = 9,
                        labels = c(Poor = 1, Fair = 2, Good = 3, Absent = 9))
study$day <- as.Date("2026-01-05") + four(c(0, NA, 2, 3))
study$when <- as.POSIXct("2026-01-05 10:30:00", tz = "UTC")
study$done <- four(c(TRUE, NA, FALSE, TRUE))
study$code <- as.character(four(c(7L, NA, 9L, 10L)))
study$z <- scale(1:n)
study$posts <- four(list(c("a", "b"), NULL, "c", "d"))
study$grid <- matrix(0, n, 2)
class(study) <- c("tbl_df", "tbl", "data.frame")
saveRDS(study, "gzip.rds")
saveRDS(study, "xz.rds", compress = "xz")
saveRDS(study, "old.rds", compress = FALSE, version = 2)
delayedAssign("trap", file.create("ran"))
helper <- function() file.create("ran")
save(study, helper, file = "bzip2.RData", compress = "bzip2")
save(study, trap, file = "promise.RData", eval.promises = FALSE)
first <- data.frame(id = 1:n, text = "First", y = 1:n)
second <- data.frame(id = 1:n, text = "Second", y = n:1 * 2)
save(first, second, file = "two.RData")
saveRDS(list(first = first, second = second), "two.rds")
saveRDS(data.frame(text = c("Hi", "Ho"), row.names = c("anna", "bo")), "named.rds")
saveRDS(1:3, "vector.rds")
saveRDS(list(1:1e9), "recipe.rds")
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript")
    folder = tmp_path_factory.mktemp("r")
    (folder / "save.R").write_text(SCRIPT)
    subprocess.run(["Rscript", "save.R"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", ["gzip.rds", "xz.rds", "old.rds", "bzip2.RData"])
def test_columns_of_every_kind(saved, name, monkeypatch):
    monkeypatch.chdir(saved)
    table = read_table(Source(saved / name))
    head = table.frame.head(2).to_dict(as_series=False)
    assert table.frame["id"].to_list() == list(range(24, 0, -1))
    assert table.frame["text"][:3].to_list() == ["Café at noon.", "Déjà vu.", None]
    assert table.frame["mood"][:4].to_list() == [1, 2, 3, None]
    assert head["town"] == ["York", None]
    assert head["day"] == [date(2026, 1, 5), None]
    assert head["when"][0] == datetime(2026, 1, 5, 10, 30)
    assert head["done"] == [True, None]
    assert head["code"] == ["7", None]
    assert head["posts"] == [["a", "b"], []]
    assert table.header.value_labels["mood"]["2"] == "Fair"
    assert "Your mood" in table.header.wording
    assert not (saved / "ran").exists()


def test_ordered_factors_are_scored_in_their_order(saved):
    alarm, phq = fewdims.read(saved / "ordered.rds", outcome=["alarm", "phq"]).outcomes
    assert (alarm.metric, alarm.values[:3].tolist()) == ("r", [1, 2, 4])
    assert (phq.metric, phq.values[:4].tolist()) == ("r", [0, 1, 2, 3])


@pytest.mark.parametrize("name", ["two.RData", "two.rds"])
def test_several_frames_are_like_sheets(saved, name):
    path = saved / name
    with pytest.raises(InputError, match="several data frames") as caught:
        fewdims.read(path)
    assert caught.value.candidates == ["first", "second"]
    study = fewdims.read(path, sheet="first", outcomes=path, outcomes_sheet="second", outcome="y")
    assert study.texts[0] == ["First"]
    assert study.outcomes[0].values[0] == 48


def test_row_names_are_ids(saved):
    assert fewdims.read(saved / "named.rds").ids == ["anna", "bo"]


def test_code_in_a_file_is_never_run(saved, monkeypatch):
    monkeypatch.chdir(saved)
    with pytest.raises(InputError, match="kind of R object"):
        fewdims.read(saved / "promise.RData")
    assert not (saved / "ran").exists()


def test_no_data_frame(saved):
    with pytest.raises(InputError, match="no data frame"):
        fewdims.read(saved / "vector.rds")


def test_files_that_are_cut_short(saved, tmp_path):
    whole = (saved / "old.rds").read_bytes()
    for length in range(0, len(whole), 211):
        (tmp_path / "a.rds").write_bytes(whole[:length])
        with pytest.raises(InputError):
            fewdims.read(tmp_path / "a.rds")


def test_limits(saved, tmp_path):
    packed = gzip.compress(b"X\n" + bytes(3 * 10**6))
    (tmp_path / "a.rds").write_bytes(packed)
    for path in (tmp_path / "a.rds", saved / "recipe.rds"):
        with pytest.raises(TooLargeError):
            read_table(Source(path, max_bytes=10**6))
    (tmp_path / "twice.rds").write_bytes(gzip.compress(packed))
    with pytest.raises(InputError, match="damaged"):
        read_table(Source(tmp_path / "twice.rds", max_bytes=10**6))
