import pytest

from fewdims.files import atomic, write_together


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "f") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_private_file_is_never_readable_by_others(tmp_path):
    path = tmp_path / "f"
    with atomic(path, private=True) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    write_together({path: b"again"}, private=[path])
    assert path.stat().st_mode & 0o777 == 0o600
