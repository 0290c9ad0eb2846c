"""Regenerate the pictures in this folder with the product itself: make.py [FUNCTION...]

Needs the dino and test extras, Chromium, and scikit-image, whose photographs are credited here.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

import realtime_saliency as rs
from realtime_saliency.models.registry import MODELS

HERE = Path(__file__).parent
TILE = (288, 216)


def photographs() -> list[np.ndarray]:
    camera = np.dstack([data.camera()] * 3)
    crops = (
        data.astronaut()[:384],
        camera[40:424],
        data.chelsea()[:, 25:425],
    )
    return [np.ascontiguousarray(crop[..., ::-1]) for crop in crops]


def labelled(image: np.ndarray, text: str) -> np.ndarray:
    strip = np.full((26, image.shape[1], 3), 255, np.uint8)
    cv2.putText(strip, text, (2, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA)
    return np.vstack([strip, image])


def animation() -> None:
    """A slow pan across each photograph in turn, beside the demo scene."""
    overlay, predictor, frames = rs.Overlay(), rs.Predictor(), []
    stills = [cv2.resize(each, (480, 360), interpolation=cv2.INTER_AREA) for each in photographs()]
    for frame, saliency in rs.stream("demo", size=(512, 288), fps=12.5):
        shot, progress = divmod(frame.time / 2, 1)
        view = stills[int(shot)][20:308, round(96 * progress) :][:, :384]
        panels = (
            overlay.draw(view, predictor(view, frame.time)),
            overlay.draw(frame.image, saliency),
        )
        frames.append(Image.fromarray(np.hstack(panels)[..., ::-1]))
    frames[0].save(
        HERE / "demo.webp", save_all=True, append_images=frames[1:], duration=80, quality=70
    )


def gallery() -> None:
    stills = [cv2.resize(each, TILE, interpolation=cv2.INTER_AREA) for each in photographs()[:2]]
    tiles = [labelled(np.hstack(stills), "the pictures")]
    for name in (name for name in MODELS if name != "center"):
        drawn = [rs.Overlay().draw(still, rs.predict(still, name)) for still in stills]
        tiles.append(labelled(np.hstack(drawn), name))
    spaced = [np.pad(tile, ((0, 0), (4, 4), (0, 0)), constant_values=255) for tile in tiles]
    rows = [np.hstack(spaced[first : first + 2]) for first in range(0, len(spaced), 2)]
    cv2.imwrite(str(HERE / "models.jpg"), np.vstack(rows), [cv2.IMWRITE_JPEG_QUALITY, 85])


def commands() -> None:
    """One picture for each command in the README."""
    astronaut, cameraman, _ = photographs()
    small = cv2.resize(cameraman, TILE, interpolation=cv2.INTER_AREA)
    with tempfile.TemporaryDirectory() as scratch:
        first, wide, grid = (str(Path(scratch, f"{n}.png")) for n in ("astronaut", "wide", "grid"))
        cv2.imwrite(first, astronaut)
        cv2.imwrite(wide, cameraman[:288])
        cv2.imwrite(grid, small)
        rs.annotate(first, HERE / "annotate.jpg", top=3, overwrite=True)
        models = ["pct", "sun-dog", "sun-ica", "fused"]
        rs.annotate(grid, HERE / "live.jpg", model=models, overwrite=True)

        result = rs.reframe(wide, Path(scratch, "tall.png"))
        x, y, width, height = map(round, result.boxes[0])
        boxed = cv2.rectangle(cameraman[:288].copy(), (x, y, width, height), (0, 215, 255), 3)
        gap = np.full((height, 16, 3), 255, np.uint8)
        pair = np.hstack([boxed, gap, cv2.imread(str(result.output))])
        cv2.imwrite(str(HERE / "reframe.jpg"), pair, [cv2.IMWRITE_JPEG_QUALITY, 88])

        page = Path(scratch, "report.html")
        regions = {"face": (165, 55, 120, 140), "badge": (125, 310, 85, 72)}
        rs.report(first, page, regions=regions)
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.set_viewport_size({"width": 1000, "height": 750})
            tab.goto(page.as_uri())
            tab.wait_for_timeout(500)
            tab.screenshot(path=HERE / "report.jpg", quality=85)


def search_displays() -> None:
    random = np.random.default_rng(3)
    places = (np.mgrid[:5, :4].reshape(2, -1).T + random.uniform(0.35, 0.65, (20, 2))) * (128, 120)
    is_odd = np.arange(20) == 13

    def display(angles: np.ndarray, colours: np.ndarray, shift: float = 0) -> np.ndarray:
        image = np.full((480, 640, 3), 128, np.uint8)
        for place, angle, colour in zip(
            places + shift * is_odd[:, None], angles, colours, strict=True
        ):
            half = 30 * np.array([np.sin(np.radians(angle)), -np.cos(np.radians(angle))])
            ends = np.rint([place - half, place + half]).astype(int).tolist()
            cv2.line(image, *ends, colour.tolist(), 8, cv2.LINE_AA)
        return image

    upright, white = np.zeros(20), np.full((20, 3), 255)
    red_in_green = np.where(is_odd[:, None], (32, 32, 208), (32, 208, 32))
    hues = np.uint8([[(9 * step, 220, 220) for step in random.permutation(20)]])
    many = cv2.cvtColor(hues, cv2.COLOR_HSV2BGR)[0]
    cases = {
        "pct: colour": (rs.Predictor("pct"), [display(upright, red_in_green)]),
        "pct: orientation": (rs.Predictor("pct"), [display(90 * is_odd, white)]),
        "pct-motion: one bar moves": (
            rs.Predictor("pct-motion"),
            [display(upright, white, shift) for shift in range(-12, 1)],
        ),
        "sun-ica: tilted among vertical": (rs.Predictor("sun-ica"), [display(30 * is_odd, white)]),
        "sun-ica: the reverse": (rs.Predictor("sun-ica"), [display(30 * ~is_odd, white)]),
        "--target: one colour of 20": (
            rs.Predictor(target=np.full((8, 8, 3), many[13])),
            [display(upright, many)],
        ),
    }
    tiles = []
    for title, (predictor, frames) in cases.items():
        drawn = rs.Overlay(opacity=0.45).draw(frames[-1], [predictor(each) for each in frames][-1])
        tile = labelled(cv2.resize(drawn, (360, 270), interpolation=cv2.INTER_AREA), title)
        tiles.append(np.pad(tile, ((0, 0), (4, 4), (0, 0)), constant_values=255))
    sheet = np.vstack([np.hstack(tiles[:3]), np.hstack(tiles[3:])])
    cv2.imwrite(str(HERE / "search.jpg"), sheet, [cv2.IMWRITE_JPEG_QUALITY, 88])


if __name__ == "__main__":
    for make in (animation, gallery, commands, search_displays):
        if make.__name__ in (sys.argv[1:] or [make.__name__]):
            make()
