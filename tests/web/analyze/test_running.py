import zipfile

import polars as pl

from fewdims import Plan
from fewdims.tables import table
from fewdims.tables.source import Source
from fewdims.web.analyze.previewing import preview
from fewdims.web.analyze.request import AnalysisRequest, MakePreview, RunAnalysis
from fewdims.web.analyze.running import run


def test_a_job_parses_each_file_twice(tmp_path, monkeypatch, save, people):
    opened, read_parts = [], table.read_parts
    monkeypatch.setattr(table, "read_parts", lambda s: opened.append(s.name) or read_parts(s))
    pl.DataFrame({"id": [f"p{n}" for n in range(30)], "y": range(30)}).write_csv(tmp_path / "o.csv")
    sources = Source(save(tmp_path / "e.csv", people(30))), Source(tmp_path / "o.csv")
    request = AnalysisRequest(tmp_path, *sources, plan=Plan(domain="personality"))
    request = preview(MakePreview(request), None).request
    assert not preview(MakePreview(request), None).problem
    assert "(30 people)" in run(RunAnalysis(request), lambda *_: None).scores[0].summary
    assert sorted(opened) == ["e.csv", "e.csv", "o.csv", "o.csv"]
    with zipfile.ZipFile(request.results / "fewdims.zip") as archive:
        assert "predictor.npz" in archive.namelist()
        assert "predictor-private.npz" not in archive.namelist()
    assert (request.results / "predictor-private.npz").exists()
