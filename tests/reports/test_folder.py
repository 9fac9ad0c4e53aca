import resource
import subprocess
import sys

import numpy as np
import pytest

from fewdims import InputError


@pytest.fixture(scope="module")
def frame(survey, people):
    return survey(people(40), y=np.arange(40) % 9, z=np.arange(40) % 7)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_somebodys_own_file_is_never_replaced(tmp_path, evaluate, frame):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by fewdims"):
        evaluate(frame, outcome="y", output=tmp_path)
    assert contents(tmp_path) == {"results.csv": b"mine"}


def test_a_rerun_keeps_permissions_and_leaves_nothing_old(tmp_path, evaluate, frame):
    evaluate(frame, outcome=["y", "z"], output=tmp_path)
    (tmp_path / "predictions.csv").chmod(0o600)
    for name in (".0123456789ab.partial", "notes.txt"):
        (tmp_path / name).touch()
    evaluate(frame, outcome="y", output=tmp_path)
    assert (tmp_path / "predictions.csv").stat().st_mode & 0o777 == 0o600
    assert [name for name in contents(tmp_path) if "-z" in name or name[0] in ".n"] == ["notes.txt"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("evaluate --outcome z", "out"),
        ("reduce --k 768", "out/f.csv"),
        ("reduce --k 768", "out/f.parquet"),
    ],
)
def test_a_full_disk_changes_nothing(tmp_path, evaluate, frame, command, output):
    frame.write_csv(tmp_path / "s.csv")
    evaluate(frame, outcome="y", output=tmp_path / "out")
    before = contents(tmp_path / "out")
    run = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "fewdims",
            *command.split(),
            "s.csv",
            "--domain",
            "personality",
            "-o",
            output,
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    assert (run.returncode, "room on the disk" in run.stderr, "Traceback" in run.stderr) == (
        2,
        True,
        False,
    )
    assert contents(tmp_path / "out") == before
