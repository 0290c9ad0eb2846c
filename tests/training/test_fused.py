from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models import network
from realtime_saliency.models.fused import Inputs, Kernels
from realtime_saliency.training.augment import cropped
from realtime_saliency.training.examples import Example, load_examples

import media
import scenes


@pytest.fixture
def gaze_set():
    """People look at the green disc, never at the red one."""
    Path("set/stimuli").mkdir(parents=True)
    rows = ["stimulus,x,y,start_ms,duration_ms"]
    for index in range(12):
        places = scenes.grid(index)[:2]
        image = scenes.discs(places, [scenes.GREEN, scenes.RED], radius=30)
        name = f"{index}.png" if index else "0.mp4"
        path = f"set/stimuli/{name}"
        cv2.imwrite(path, image) if index else media.write_video(path, [image] * 12)
        rows.append(f"{name},{places[0, 0]},{places[0, 1]},0,400")
    Path("set/fixations.csv").write_text("\n".join(rows))
    return "set"


@pytest.fixture
def offline(monkeypatch):
    """The real training code, but with random networks in place of the two downloads."""
    pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from realtime_saliency.training import backend, teacher

    config = transformers.Dinov2Config(hidden_size=48, num_attention_heads=1, mlp_ratio=1)
    monkeypatch.setattr(teacher, "_load", lambda: transformers.Dinov2Model(config).eval())
    monkeypatch.setattr(backend.Readout, "load_pretrained", lambda self: None)


@pytest.mark.parametrize("seed", range(6))
def test_gaze_and_features_move_with_a_crop(seed):
    image = scenes.square((480, 360), at=(0.4, 0.45), colour=(255,) * 3, ground=(0,) * 3)
    features = cv2.resize(image, (24, 18), interpolation=cv2.INTER_AREA).astype(np.float32)
    example = Example(image, np.float32([[0.4, 0.45]]), None, features)
    view = cropped(example, (256, 144), 0.7, np.random.default_rng(seed))
    for picture in (view.image[..., 0], view.features[..., 0].copy()):
        moments = cv2.moments(picture)
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        np.testing.assert_allclose(centre / picture.shape[::-1], view.places[0], atol=0.02)


def test_stimuli_can_be_left_out(gaze_set):
    assert len(load_examples([Path(gaze_set)], ["set/1*"], False)) == 9
    with pytest.raises(rs.OptionError, match="matches"):
        load_examples([Path(gaze_set)], ["1*"], False)


def test_torch_and_the_kernels_run_the_same_network():
    torch = pytest.importorskip("torch")
    from realtime_saliency.training.backend import Readout

    torch.manual_seed(0)
    readout, inputs = Readout(), Inputs()(scenes.texture(0, (256, 152)), 0)
    batch = [torch.from_numpy(each[None]) for each in inputs]
    for _ in range(30):  # so that the normalisations hold real statistics
        readout(*batch)
    arrays = {name: each.astype(np.float32, order="C") for name, each in readout.export().items()}
    found = np.logaddexp.reduce(network.forward(Kernels(arrays), *inputs)[0], axis=2)
    expected = readout(*batch)[0][0].detach().numpy()
    np.testing.assert_allclose(found, expected, atol=0.05 * np.ptp(expected))


def test_training_is_seeded(gaze_set, offline, cli):
    for name in ("a.npz", "b.npz"):
        assert cli("train", "fused", gaze_set, "-o", name, "--steps", 2)[0] == 0
    maps = [rs.predict(scenes.square(), weights=name).map for name in ("a.npz", "b.npz")]
    np.testing.assert_array_equal(*maps)


def test_training_learns_the_users_own_gaze(gaze_set, offline, cli):
    assert cli("train", "fused", gaze_set, "-o", "w.npz", "--steps", 80)[0] == 0
    for places in (scenes.grid(seed)[:2] for seed in range(20, 25)):
        image = scenes.discs(places, [scenes.GREEN, scenes.RED], radius=30)
        assert scenes.distance(rs.predict(image, weights="w.npz").top, places[0]) < 60
