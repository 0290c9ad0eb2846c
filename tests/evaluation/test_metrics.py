import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from realtime_saliency import InputError
from realtime_saliency.evaluation import metrics, scoring

import naive

y, x = np.mgrid[:30, :40]
MAP = 1 + (7 * x + 3 * y) % 11 + np.round(40 * np.exp(-((x - 28) ** 2 + (y - 9) ** 2) / 50))
DENSITY = np.exp(-((x - 26) ** 2 + (y - 10) ** 2) / 32)
BASELINE = np.exp(-((x - 19.5) ** 2 + (y - 14.5) ** 2) / 200)
FIXATIONS = [(28, 9), (28, 9), (25, 12), (30, 7), (5, 25), (19, 15)]
OTHERS = [(20, 15), (18, 14), (3, 3), (35, 28), (22, 11), (27, 10), (10, 20), (19, 16)]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
@pytest.mark.parametrize(
    ("metric", "arguments", "answer"),  # from pysaliency 0.2.22
    [
        (metrics.auc, [FIXATIONS], 0.715972),
        (metrics.sauc, [FIXATIONS, OTHERS], 0.593750),
        (metrics.nss, [FIXATIONS], 1.696988),
        (metrics.ig, [FIXATIONS, BASELINE], 0.176705),
        (metrics.cc, [DENSITY], 0.851073),
        (metrics.sim, [DENSITY], 0.534594),
        (metrics.kl, [DENSITY], 0.634968),
    ],
)
def test_known_answers(metric, arguments, answer, dtype):
    assert metric(MAP.astype(dtype), *arguments) == pytest.approx(answer, abs=1e-4)


@given(st.integers(0, 999))
def test_roc_area_counts_ties_as_a_half(seed):
    random = np.random.default_rng(seed)
    positives, negatives = random.integers(5, size=9) * 1.0, random.integers(5, size=70) * 1.0
    repeats = random.integers(1, 4, size=70)
    expected = naive.roc_area(positives, negatives.repeat(repeats))
    assert metrics.roc_area(positives, negatives, repeats * 1.0) == pytest.approx(expected)


def test_a_constant_map_scores_nothing():
    flat = np.full((30, 40), 0.1, np.float32)
    scores = [metric(flat, FIXATIONS) for metric in (metrics.auc, metrics.nss, metrics.hit)]
    assert [*scores, metrics.cc(flat, DENSITY)] == [0.5, 0, 0, 0]


def test_bits_is_the_gain_over_a_uniform_map():
    values = np.array([[4.0, 2], [1, 1]])
    assert metrics.bits(values, [(0, 0)]) == pytest.approx(1)
    assert metrics.bits(values, [(0, 0), (1, 0), (1, 1), (1, 1)]) == pytest.approx(-0.25)


def test_hit_is_measured_in_widths_of_the_picture():
    values = np.zeros((100, 100))
    values[50, 50] = 1
    fixations = [(57.5, 50.5), (59.5, 50.5), (50.5, 62.5)]
    assert metrics.hit(values, fixations) == pytest.approx(1 / 3)
    assert metrics.hit(values, fixations, aspect=2) == pytest.approx(2 / 3)


def test_the_density_is_the_blurred_fixations():
    counts = np.zeros((30, 40))
    np.add.at(counts, ((14, 14, 16), (20, 20, 17)), 1)
    found = metrics.fixation_density([(20, 14), (20.9, 14.9), (17, 16)], (30, 40), (3, 2))
    np.testing.assert_allclose(found / found.sum(), naive.gaussian(counts, (2, 3)) / 3, atol=1e-5)


def test_shuffled_kl_of_two_stimuli_is_the_kl_of_their_histograms():
    maps, fixations = [MAP, BASELINE], [np.array(FIXATIONS), np.array(OTHERS)]

    def histogram(maps):
        scaled = [(each - each.min()) / np.ptp(each) for each in maps]
        values = np.hstack([m[f[:, 1], f[:, 0]] for m, f in zip(scaled, fixations, strict=True)])
        counts = np.histogram(values, 10, (0, 1))[0] + 0.5
        return counts / counts.sum()

    real, shuffled = histogram(maps), histogram(maps[::-1])
    expected = (real * np.log(real / shuffled)).sum()
    assert metrics.shuffled_kl(maps, fixations) == pytest.approx((expected, 0), abs=1e-6)
    assert metrics.shuffled_kl([MAP, MAP], fixations)[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [(1, 1), (36, 64), (300, 200)])
def test_maps_are_resized_bilinearly_and_keep_their_ties(shape):
    values = np.random.default_rng(0).random(shape, np.float32)
    np.testing.assert_allclose(
        scoring.resized(values), naive.bilinear(values, (160, 120)), atol=1e-5
    )
    assert np.ptp(scoring.resized(np.full(shape, 1 / 7, np.float32))) == 0


def test_a_fixation_outside_the_map_is_an_error():
    with pytest.raises(InputError, match="inside the map"):
        metrics.nss(MAP, [(-1, 5)])
