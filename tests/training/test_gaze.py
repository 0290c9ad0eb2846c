from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.calibration import Calibration
from realtime_saliency.models.dino import Dino
from realtime_saliency.models.fused import Fused, inputs_of
from realtime_saliency.models.gaze import Output
from realtime_saliency.models.network import KernelBackend
from realtime_saliency.models.readouts import DINO_FEATURES
from realtime_saliency.models.view import View
from realtime_saliency.models.weights import load_weights
from realtime_saliency.training import cache
from realtime_saliency.training.calibration import Prediction, fit_calibration
from realtime_saliency.training.examples import Example, gaze_for
from realtime_saliency.training.job import Job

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
    """The real training code, with quick stand-ins for the two downloads."""
    pytest.importorskip("torch").set_num_threads(1)  # On a busy machine, more wait for each other.
    pytest.importorskip("transformers")
    from realtime_saliency.models import dino
    from realtime_saliency.training import backend

    mixing = np.random.default_rng(0).normal(size=(3, DINO_FEATURES))

    def describe(image, patches):
        colours = cv2.resize(image, (16, 12), interpolation=cv2.INTER_AREA)
        return np.float32((colours / 128 - 1) @ mixing)

    for module in (cache, dino):
        monkeypatch.setattr(module, "load_backbone", lambda folder: describe)
    monkeypatch.setattr(backend.TorchBackend, "load_pretrained", lambda self: None)


@pytest.mark.parametrize("seed", range(6))
def test_every_target_moves_with_a_view(seed):
    pytest.importorskip("torch")
    from realtime_saliency.training.fused import sample_of

    image = scenes.square((480, 360), at=(0.4, 0.45), colour=(255,) * 3, ground=(0,) * 3, side=0.05)
    grid = cv2.resize(image, (96, 72), interpolation=cv2.INTER_AREA).astype(np.float32)
    taught = grid[..., 0] / grid[..., 0].sum()
    example = Example(View(image, image), np.float32([[0.4, 0.45]]), taught, grid)
    sample = sample_of(0, example, (288, 160), np.random.default_rng(seed))
    left, top, right, bottom = sample.window
    expected = (0.4 - left) / (right - left), (0.45 - top) / (bottom - top)
    picture = sample.picture[1:-1, 1:-1, 0]
    for values in (picture - picture.min(), sample.gaze, sample.features[..., 0].copy()):
        moments = cv2.moments(values)
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        np.testing.assert_allclose(centre / values.shape[::-1], expected, atol=0.03)


def test_what_is_left_out_or_validated_on_is_never_fitted(gaze_set):
    def names(**options):
        parts = gaze_for(Job("dino", [Path(gaze_set)], Path("cache"), **options))
        return [{Path(name).stem for one in sets for name in one} for sets in parts]

    fitted, calibrated = names(leave_out=["set/1*"], validate=["set/[23].png", "*.mp4"])
    assert (fitted, calibrated) == (set("456789"), set("023"))
    fitted, calibrated = names()  # The only video cannot be spared.
    assert (len(fitted), fitted & calibrated, len(calibrated)) == (11, {"0"}, 2)
    with pytest.raises(rs.OptionError, match="matches"):
        names(leave_out=["1*"])
    with pytest.raises(rs.OptionError, match="none is left"):
        names(validate=["*"])


def test_calibration_finds_the_distribution_that_the_gaze_came_from():
    random, truth = np.random.default_rng(0), Calibration(1.4, 0.2, 0.6, 0.2, 3, 3, 0.1, 0.8)
    outputs = [Output(random.standard_normal((12, 16), "f"), index % 2) for index in range(20)]
    predicted = []
    for output in outputs:
        chances = truth.density(*output).ravel().astype(float)
        predicted.append(Prediction(output, random.choice(192, 5000, p=chances / chances.sum()), 1))
    found = fit_calibration(predicted)
    for output in outputs:
        assert np.abs(found.density(*output) - truth.density(*output)).sum() < 0.04


@pytest.mark.parametrize("model", [Fused, Dino])
def test_torch_and_the_kernels_run_the_same_network(model):
    torch = pytest.importorskip("torch")
    from realtime_saliency.training.backend import TorchBackend

    torch.manual_seed(0)
    backend = TorchBackend(model.network)
    picture, (cues, _) = inputs_of(View(scenes.texture(0, (256, 160))))
    picture = picture if model is Fused else torch.randn(10, 16, DINO_FEATURES).numpy()
    batch = [torch.from_numpy(each[None]) for each in (picture, cues)]
    for _ in range(30):  # so that the normalisations hold real statistics
        backend(*batch)
    kernels = KernelBackend(model.network, load_weights(model.name, backend.export(), {}))
    found = np.logaddexp.reduce(model.network(kernels, picture, cues)[0], axis=2)
    expected = backend(*batch)[0][0].detach().numpy()
    np.testing.assert_allclose(found, expected, atol=0.05 * np.ptp(expected))


def test_a_stopped_run_resumes_to_the_same_weights(gaze_set, offline, cli, monkeypatch):
    from realtime_saliency.training import optimiser

    assert cli("train", "dino", gaze_set, "-o", "whole.npz", "--steps", 4)[0] == 0
    monkeypatch.setattr(optimiser, "_CHECKPOINT_STEPS", 2)
    steps, rate = [], optimiser._rise_and_fall

    def stop_once(done):
        steps.append(done)
        if done == 0.75 and steps.count(done) == 1:
            raise KeyboardInterrupt
        return rate(done)

    monkeypatch.setattr(optimiser, "_rise_and_fall", stop_once)
    assert cli("train", "dino", gaze_set, "-o", "w.npz", "--steps", 4)[0] == 130
    Path("w.npz.cache/notes.txt").write_text("mine")
    stopped_after = len(steps)
    assert cli("train", "dino", gaze_set, "-o", "w.npz", "--steps", 4)[0] == 0
    assert set(steps[stopped_after:]) == {0.5, 0.75}
    np.testing.assert_equal(*(load_weights("dino", name, {}) for name in ("w.npz", "whole.npz")))
    assert [path.name for path in Path().glob("*.cache/*")] == ["notes.txt"]


@pytest.mark.parametrize("model", ["fused", "dino"])
def test_training_learns_the_users_own_gaze(model, gaze_set, offline, cli):
    Path("more").mkdir()
    for index in range(12, 16):
        image = scenes.discs(scenes.grid(index)[:2], [scenes.GREEN, scenes.RED], radius=30)
        cv2.imwrite(f"more/{index}.png", image)
    more = ["--unlabelled", "more"] if model == "fused" else []
    assert cli("train", model, gaze_set, "-o", "w.npz", "--steps", 60, *more)[0] == 0
    for places in (scenes.grid(seed)[:2] for seed in range(20, 25)):
        image = scenes.discs(places, [scenes.GREEN, scenes.RED], radius=30)
        assert scenes.distance(rs.predict(image, weights="w.npz").top, places[0]) < 60


def test_the_weights_never_replace_the_data(gaze_set, offline, cli):
    before = Path("set/fixations.csv").read_text()
    assert cli("train", "dino", gaze_set, "-o", "set/fixations.csv", "--overwrite")[0] == 1
    assert Path("set/fixations.csv").read_text() == before


def test_a_trackers_table_is_read_for_training_too(gaze_set):
    table = Path("set/fixations.csv")
    table.write_text(table.read_text().replace("stimulus,x", "stimulus,FPOGX"))
    job = Job("dino", [Path(gaze_set)], Path("cache"), table_options={"columns": {"x": "FPOGX"}})
    assert sum(map(len, gaze_for(job)[0])) == 11
