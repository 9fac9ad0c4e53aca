import json

from fewdims import errors


def test_recommend(cli, site):
    assert "45, so 64" in cli("recommend", "--domain", "Mental Health", "--samples", 200)
    options = ["--domain", "personality", "--samples", 70, "--base-url", site.url]
    wanted = site.get("/api/v1/recommend?domain=personality&samples=70").json()
    assert json.loads(cli("recommend", "--json", *options)) == wanted


def test_a_missing_extra_is_named(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    (tmp_path / "m.csv").write_text("text\nhello\n")
    options = ["--encoder", "some/other", "-o", tmp_path / "e.csv"]
    assert '"fewdims[text]"' in cli("embed", tmp_path / "m.csv", *options, status=2)
