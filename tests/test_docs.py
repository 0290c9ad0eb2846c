"""The manual's examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from realtime_saliency import __version__
from realtime_saliency.libraries.opencv import cv2

import scenes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture(autouse=True)
def files(clip):
    Path("photos").mkdir()
    for name, seed in (("photo.jpg", 0), ("photos/a.jpg", 1), ("photos/b.jpg", 2)):
        cv2.imwrite(name, scenes.texture(seed))
    cv2.imwrite("ball.png", scenes.square()[40:80, 220:260])
    shutil.copytree("photos", "dataset/stimuli")
    Path("dataset/fixations.csv").write_text("stimulus,x,y\na.jpg,50,60\nb.jpg,200,100\n")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page):
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert names["saliency"].top


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_command_examples(page, cli):
    """Blocks marked `sh` run here. Those marked `shell` need a camera, data or an install."""
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (program, cli(*arguments)[0]) == ("realtime-saliency", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_changelog_opens_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (.+)", changelog, re.M)[0] == __version__
