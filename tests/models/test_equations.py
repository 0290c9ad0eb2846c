import numpy as np
import pytest

from realtime_saliency.models import motion, registry
from realtime_saliency.models.dino import Dino
from realtime_saliency.models.fused import Fused, inputs_of
from realtime_saliency.models.network import KernelBackend
from realtime_saliency.models.readouts import DINO_FEATURES
from realtime_saliency.models.sun import SunIca
from realtime_saliency.models.view import View
from realtime_saliency.models.weights import load_weights

import naive
import scenes

EQUATIONS = {
    "pct": lambda image: naive.pct(naive.broad_channels(image)),
    "pct-gray": lambda image: naive.pct(naive.broad_channels(image)[:1]),
    "sun-dog": naive.sun_dog,
    "sun-ica": naive.sun_ica,
    "sr": naive.sr,
    "pft": naive.pft,
    "pqft": naive.pqft,
}


def assert_same_map(found, expected, tolerance=0.01):
    np.testing.assert_allclose(found / found.mean(), expected / expected.mean(), atol=tolerance)


def small(seed, size):
    return scenes.noisy(scenes.texture(seed, size), 20, seed)


@pytest.mark.parametrize("size", [(64, 36), (16, 64), (85, 61)])
@pytest.mark.parametrize("name", EQUATIONS)
def test_a_model_is_its_equation(name, size):
    image = small(1, size)
    assert_same_map(registry.create(name)(image, 0), EQUATIONS[name](image))


def test_sun_ica_at_the_papers_size():
    image = small(2, (170, 128))
    assert_same_map(SunIca(size=170)(image, 0), naive.sun_ica(image))


def test_pulsed_pca_is_its_equation():
    image = small(3, (48, 36))
    expected = naive.pct(naive.broad_channels(image), naive.pca_pulse)
    assert_same_map(registry.create("pulsed-pca")(image, 0), expected)


@pytest.mark.parametrize("name", ["pct-motion", "pqft"])
def test_motion_is_one_more_channel(name):
    before = small(4, (64, 48))
    after = before.copy()
    after[10:20, 10:20] = 255 - after[10:20, 10:20]
    model = registry.create(name)
    model(before, 0)
    now, earlier = naive.broad_channels(after), naive.broad_channels(before)
    moved = np.maximum(np.abs(now[0] - earlier[0]) - 2, 0)
    expected = naive.pqft(after, moved) if name == "pqft" else naive.pct([*now, 16 * moved])
    assert_same_map(model(after, 0.1), expected)


def test_motion_ignores_noise_and_exposure():
    scene = scenes.texture(0, (64, 48)) // 2
    now, earlier = (naive.broad_channels(scenes.noisy(scene, 3, seed))[0] for seed in (0, 1))
    assert motion.change(now + 20, earlier).max() < 2


class Plain:
    def __init__(self, weights):
        self._weights = weights

    def convolve(self, layer, x):
        arrays = x, self._weights[layer.name], self._weights[f"{layer.name}.bias"]
        return naive.convolve(*arrays, *layer[3:])

    def pool(self, x):
        return x.mean(axis=(0, 1), keepdims=True)

    def scale(self, x, gains):
        return x * gains

    def upsample(self, x, like):
        return np.kron(x, np.ones((2, 2, 1)))[: like.shape[0], : like.shape[1]]

    def pixel_shuffle(self, x):
        out = np.empty((2 * x.shape[0], 2 * x.shape[1], x.shape[2] // 4))
        for y, column in np.ndindex(2, 2):
            out[y::2, column::2] = x[..., 2 * y + column :: 4]
        return out


@pytest.mark.parametrize("model", [Fused, Dino])
def test_a_network_is_its_layers(model):
    weights = load_weights(model.name, None, {})
    picture, (cues, _) = inputs_of(View(scenes.texture(5, (256, 160))))
    if model is Dino:
        picture = np.random.default_rng(0).standard_normal((10, 16, DINO_FEATURES), np.float32)
    found, expected = (
        model.network(backend, picture, cues)[0]
        for backend in (KernelBackend(model.network, weights), Plain(weights))
    )
    np.testing.assert_allclose(found, expected, atol=2e-3)
