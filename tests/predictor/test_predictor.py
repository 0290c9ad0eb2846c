from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.registry import CORE_MODELS

import scenes


class Brightness(rs.SaliencyModel):
    size = 64

    def __call__(self, image, time):
        return image[..., 1] ** 2.0


sides = st.one_of(st.integers(1, 70), st.sampled_from([255, 1000, 16384]))


@pytest.mark.parametrize("model", CORE_MODELS)
@settings(max_examples=15)
@given(st.tuples(sides, sides).filter(lambda s: s[0] * s[1] < 2e6), st.sampled_from([1, 3, 4]))
def test_any_picture_gives_a_distribution_and_points_inside_it(model, shape, channels):
    random, predictor = np.random.default_rng(shape), rs.Predictor(model, top=3)
    for _ in range(2):
        coarse = random.integers(256, size=(5, 5, channels), dtype=np.uint8)
        image = cv2.resize(coarse, shape[::-1])
        saliency = predictor(image)
        assert saliency.map.dtype == np.float32 and saliency.map.ndim == 2
        assert saliency.map.min() >= 0 and saliency.map.sum() == pytest.approx(1, abs=1e-4)
        for point in saliency.points:
            assert 0 <= point.x <= shape[1] and 0 <= point.y <= shape[0] and 0 < point.strength <= 1
        assert rs.Overlay().draw(image, saliency).shape[:2] == shape


@pytest.mark.parametrize("model", CORE_MODELS)
@pytest.mark.parametrize(("level", "noise"), [(0, 0), (200, 0), (128, 3), (12, 8), (128, 25)])
def test_a_blank_or_noisy_frame_has_no_point_and_no_heat(model, level, noise):
    predictor = rs.Predictor(model)
    for seed in range(3):
        image = scenes.noisy(np.full((240, 320, 3), level), noise, seed)
        saliency = predictor(image)
        assert saliency.top is None and np.ptp(saliency.map) == 0
        np.testing.assert_array_equal(rs.Overlay().draw(image, saliency), image)


def test_a_faint_thing_in_noise_is_weaker_than_a_bold_one():
    def top(level):
        return rs.predict(scenes.noisy(scenes.square(colour=(level,) * 3), 4, 0), "pct").top

    assert 0 < top(142).strength < top(250).strength
    assert scenes.distance(top(142), (240, 60)) < 25


def test_the_point_is_placed_to_a_fraction_of_a_cell():
    y, x = np.mgrid[:480, :640] + 0.5
    for centre in (301, 303.5, 306):  # A cell is 10 px.
        blob = (255 * np.exp(-((x - centre) ** 2 + (y - 202) ** 2) / 3000)).astype(np.uint8)
        assert scenes.distance(rs.predict(blob, Brightness()).top, (centre, 202)) < 1


def test_further_points_are_ranked_and_apart():
    places = [(100, 100), (500, 120), (300, 380)]
    image = scenes.discs(places, [(250,) * 3, (220,) * 3, (190,) * 3], ground=(20,) * 3, radius=12)
    points = rs.predict(image, Brightness(), top=5).points
    assert [scenes.nearest(point, places) for point in points] == [0, 1, 2]


def test_priors_multiply_any_map():
    places = [(60, 60), (330, 250)]
    image = scenes.discs(places, [(250,) * 3, (220,) * 3], ground=(20,) * 3)
    right_half = np.zeros((10, 10), np.uint8)
    right_half[:, 4:] = 255
    cv2.imwrite("prior.png", right_half)
    choices = [{}, {"center_bias": 1}, {"prior": "prior.png"}]
    tops = [rs.predict(image, Brightness(), **options).top for options in choices]
    assert [scenes.nearest(top, places) for top in tops] == [0, 1, 1]


def test_a_path_an_array_and_rgb_agree():
    image = scenes.texture(0)
    cv2.imwrite("photo.png", image)
    expected = rs.predict(image).map
    for same in (rs.predict("photo.png"), rs.predict("photo.png", rgb=True)):
        np.testing.assert_array_equal(same.map, expected)
    np.testing.assert_array_equal(rs.predict(image[..., ::-1].copy(), rgb=True).map, expected)


@pytest.mark.parametrize("model", ["fused", "pct-motion", "sun-ica"])
def test_two_predictors_on_two_threads_give_what_they_give_alone(model):
    def maps(seed):
        predictor, scene = rs.Predictor(model), scenes.texture(seed)
        return np.array([predictor(np.roll(scene, step, 1)).map for step in range(12)])

    with ThreadPoolExecutor(2) as threads:
        np.testing.assert_array_equal(list(threads.map(maps, (0, 1))), [maps(0), maps(1)])


@pytest.mark.parametrize(
    "options",
    [
        {"model": "nope"},
        {"model": object()},
        {"model": Brightness},
        {"smoothing": -1},
        {"smoothing": float("nan")},
        {"top": 0},
        {"center_bias": "1"},
        {"model": "pct", "weights": "any.npz"},
        {"model": "pct", "target": "any.png"},
        {"model": "sun-ica", "target": "any.png"},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(rs.OptionError):
        rs.Predictor(**options)


@pytest.mark.parametrize("result", [None, np.full((4, 4), -1), np.full((4, 4), np.nan), np.ones(4)])
def test_a_model_that_breaks_the_protocol_is_named(result):
    class Broken(Brightness):
        def __call__(self, image, time):
            return result

    with pytest.raises(rs.SaliencyError, match="Broken must return"):
        rs.predict(scenes.square(), Broken())


@pytest.mark.parametrize(("level", "noise"), [(255, 0), (14, 3), (40, 4)])
@pytest.mark.parametrize("bars", [((60, 60), (0, 0)), ((0, 0), (80, 80))])
def test_black_bars_around_nothing_are_nothing(level, noise, bars):
    inside = scenes.noisy(np.full((360, 480, 3), level), noise, 0)
    assert rs.predict(np.pad(inside, (*bars, (0, 0)))).top is None


def test_a_prior_alone_makes_no_point():
    absent = np.full((8, 8, 3), (255, 0, 0), np.uint8)
    assert rs.predict(scenes.square(), target=absent, center_bias=1).top is None


def test_a_map_may_change_its_size_between_frames():
    class Shrinking(rs.SaliencyModel):
        size, sides = 64, iter([32, 8, 8, 40])

        def __call__(self, image, time):
            values = np.zeros((next(self.sides),) * 2)
            values[-1, -1] = 1
            return values

    predictor = rs.Predictor(Shrinking())
    places = [predictor(scenes.square()).top.x for _ in range(4)]
    assert places == pytest.approx([315, 300, 300, 316])
