import pickle
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.models.registry import LEARNED
from realtime_saliency.models.weights import SHIPPED, encode_weights

import naive
import scenes


def dog(**changes):
    arrays = {k: v for k, v in naive.shipped("sun-dog").items() if k != "format_version"}
    return encode_weights("sun-dog", arrays | changes)


def test_the_shipped_files_stay_under_10_mb():
    assert sum((SHIPPED / f"{name}.npz").stat().st_size for name in LEARNED) < 10_000_000


def test_a_file_names_its_own_model():
    Path("mine").write_bytes(dog(theta=np.full(12, 2)))
    image = scenes.texture(0)
    mine = rs.predict(image, weights="mine").map
    np.testing.assert_array_equal(mine, rs.predict(image, "sun-dog", weights="mine").map)
    assert not np.allclose(mine, rs.predict(image, "sun-dog").map)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"notes", "damaged"),
        (pickle.dumps({"sigma": 1}), "damaged"),
        (dog()[:500], "damaged"),
        (dog(sigma=np.array([print] * 12)), "damaged"),
        (dog(sigma=np.ones(11)), "sigma should be"),
        (dog(sigma=np.full(12, np.nan)), "finite"),
        (dog(sigma=np.zeros(12)), "positive"),
        (encode_weights("sun-ica", {}), "for sun-ica, not sun-dog"),
    ],
    ids=range(9),
)
def test_a_wrong_or_damaged_file_gets_a_clear_error(content, message):
    Path("bad.npz").write_bytes(content)
    with pytest.raises(rs.InputError, match=message):
        rs.Predictor("sun-dog", weights="bad.npz")


def test_a_newer_format_asks_for_an_upgrade():
    np.savez("new.npz", format_version=3, model="sun-dog")
    with pytest.raises(rs.InputError, match="upgrade"):
        rs.Predictor("sun-dog", weights="new.npz")
