"""What a result offers, and the kinds of picture that give one."""

import numpy as np
import PIL.Image
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import scenes


@pytest.fixture
def saliency():
    values = np.random.default_rng(0).random((9, 16), np.float32) ** 8
    return rs.Saliency(values / values.sum(), (), (320, 180))


def test_resized_is_the_bilinear_map_summing_to_one(saliency):
    expected = cv2.resize(saliency.map, (320, 180))
    np.testing.assert_allclose(saliency.resized(), expected / expected.sum(), atol=1e-8)


@pytest.mark.parametrize("size", [(1, 1), (5, 3), (333, 17)])
def test_resized_sums_to_one_at_any_size(saliency, size):
    resized = saliency.for_size(size).resized()
    assert (resized.shape, resized.dtype) == (size[::-1], np.float32)
    assert resized.sum() == pytest.approx(1, abs=1e-5)


def test_a_box_a_mask_and_the_resized_map_agree(saliency):
    mask = np.zeros((180, 320), np.uint8)
    mask[7:90, 33:140] = 255
    expected = pytest.approx(saliency.resized()[7:90, 33:140].sum(), abs=1e-6)
    assert saliency.share((33, 7, 107, 83)) == expected
    for same in (mask, mask > 0, PIL.Image.fromarray(mask)):
        assert saliency.share(same) == expected


def test_shares_add_up_and_a_flat_map_gives_the_area(saliency):
    parts = saliency.share((-50, -50, 150.5, 999)), saliency.share((100.5, 0, 999, 180))
    assert sum(parts) == pytest.approx(1)
    assert saliency.share((400, 0, 10, 10)) == saliency.share((10, 10, 0, 50)) == 0
    blank = rs.predict(np.zeros((100, 200), np.uint8), "pct")
    assert blank.share((0, 10, 50, 20)) == pytest.approx(0.05)


@pytest.mark.parametrize(
    "region", [(0, 0, -1, 5), (0, 0, np.nan, 5), (1, 2, 3), "logo", np.ones((320, 180))]
)
def test_a_wrong_region_is_refused(saliency, region):
    with pytest.raises(rs.OptionError, match=r"mask of shape \(180, 320\)"):
        saliency.share(region)


def test_a_result_knows_its_size_and_where_shots_start():
    predictor = rs.Predictor("pct")
    results = [predictor(scenes.texture(seed)) for seed in (0, 0, 0, 1, 1)]
    assert [each.is_cut for each in results] == [True, False, False, True, False]
    assert results[0].size == scenes.texture(0).shape[1::-1]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_a_pil_image_gives_what_its_file_gives(mode):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # a quarter turn
    PIL.Image.fromarray(scenes.square()[..., ::-1]).convert(mode).save("a.png", exif=exif)
    expected = rs.predict("a.png", "pct")
    with PIL.Image.open("a.png") as image:
        for result in (rs.predict(image, "pct"), rs.Predictor("pct", rgb=True)(image)):
            assert (result.points, result.size) == (expected.points, image.size[::-1])


def test_a_pil_image_is_drawn_as_an_array_is_and_serves_as_a_target():
    array = scenes.square()
    image, saliency = PIL.Image.fromarray(array[..., ::-1]), rs.predict(array, "pct")
    drawn = np.asarray(rs.Overlay().draw(image, saliency))
    np.testing.assert_array_equal(drawn[..., ::-1], rs.Overlay().draw(array, saliency))
    found = rs.predict(image, target=image.crop((220, 40, 260, 80)), prior=image)
    assert found.points == rs.predict(array, target=array[40:80, 220:260], prior=array).points


def test_every_still_source_is_a_photograph(monkeypatch, clip):
    calls, usual = [], rs.Predictor.photograph
    monkeypatch.setattr(rs.Predictor, "photograph", lambda *both: calls.append(1) or usual(*both))
    cv2.imwrite("a.png", scenes.square())
    rs.predict("a.png", "pct")
    rs.annotate("a.png", model="pct")
    rs.live("a.png", "pct", window=False)
    for source in ("a.png", clip):
        list(rs.stream(source, "pct"))
    assert len(calls) == 4
