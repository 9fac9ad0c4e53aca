import hashlib
import shutil

import pytest

from fewdims.errors import InputError
from fewdims.registry.catalogue import Catalogue, release_order

# SHA256SUMS lists every download's checksum, so this pins them all. A released line never changes.
PINNED = {
    "v1": "d45020c959dadf98bc248c6a0143b0228efa032e12f2fa441208fd3271aa7b92",
    "v2": "5484c01c1f961f31ce2bebee3c00cf1a5e6f175c1baa40ca34e2de8bcdbd6bd9",
}


def test_every_permanent_file_keeps_its_bytes():
    releases = Catalogue(served=True).releases
    assert set(releases) == set(PINNED)
    for name, release in releases.items():
        listing = release.files["SHA256SUMS"].read()
        assert hashlib.sha256(listing).hexdigest() == PINNED[name]
        for checksum, path in map(str.split, listing.decode().splitlines()):
            assert hashlib.sha256(release.files[path].read()).hexdigest() == checksum


@pytest.mark.parametrize(
    "path", ["diaries/pca-basis.npz", "fingerprint.npy", "manifest.json", "SHA256SUMS"]
)
@pytest.mark.parametrize("harm", ["delete", "change"])
def test_damage_stops_the_start(tmp_path, own_models, cli, path, harm):
    file = shutil.copytree(own_models, tmp_path / "lab") / "own1" / path
    if harm == "delete":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-2] + b"!!")
    assert str(file) in cli("serve", "--models", tmp_path / "lab", "--port", 0, status=2)


def test_newer_releases_sort_later():
    assert sorted(["v10", "v9", "v1"], key=release_order) == ["v1", "v9", "v10"]


def test_a_folder_without_models(tmp_path):
    with pytest.raises(InputError, match="no release"):
        Catalogue(tmp_path)
