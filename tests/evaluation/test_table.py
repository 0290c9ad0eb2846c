from pathlib import Path

import numpy as np
import pytest

from realtime_saliency import InputError
from realtime_saliency.evaluation.table import read_table

SAME = {
    "clean": "stimulus,x,y\ncafé.jpg,1012.5,40\nb.jpg,7,8.25\n",
    "decimal commas": "stimulus;x;y\ncafé.jpg;1012,5;40\nb.jpg;7;8,25\n",
    "quoted decimal commas": 'stimulus,x,y\ncafé.jpg,"1012,5",40\nb.jpg,7,"8,25"\n',
    "thousands": "stimulus;x;y\ncafé.jpg;1.012,5;40\nb.jpg;7;8,25\n",
    "tabs": "stimulus\tx\ty\r\ncafé.jpg\t1012.5\t40\r\nb.jpg\t7\t8.25\r\n",
    "case and units": "Stimulus, X (px), Y [px]\ncafé.jpg, 1012.5, 40\nb.jpg, 7, 8.25",
    "extra columns": "y,eye,stimulus,x\n40,L,café.jpg,1012.5\n8.25,R,b.jpg,7\n",
    "title": "Study 4, x and y\n\n,,\nstimulus,x,y\n\ncafé.jpg,1012.5,40\n,,\nb.jpg,7,8.25\n",
    "units": "stimulus,x,y\n,[px],[px]\ncafé.jpg,1012.5,40\nb.jpg,7,8.25\n",
    "units in cells": "stimulus,x,y\ncafé.jpg,1012.5 px,40px\nb.jpg,7 px,8.25px\n",
    "time units": "stimulus,x,y,start_ms\n,,,ms\ncafé.jpg,1012.5,40,1\nb.jpg,7,8.25,2 ms\n",
    "separator hint": "sep=;\nstimulus;x;y;\ncafé.jpg;1012.5;40;\nb.jpg;7;8.25;\n",
    "two files joined": "stimulus,x,y\ncafé.jpg,1012.5,40\nstimulus,x,y\nb.jpg,7,8.25\n",
}


def read(text, encoding="utf-8"):
    Path("fixations.csv").write_bytes(text.encode(encoding))
    return read_table(Path("fixations.csv"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_form_gives_the_same_rows(text, encoding):
    assert [row[:3] for row in read(text, encoding)] == [
        ("café.jpg", 1012.5, 40),
        ("b.jpg", 7, 8.25),
    ]


def test_three_decimals_are_decimals():
    assert read("stimulus;x;y\na;412,375;3,500\n")[0][1:3] == (412.375, 3.5)


def test_empty_cells_are_kept_as_missing():
    assert np.isnan(
        [row.x + row.y for row in read("stimulus,x,y\na,,1\na,NA,1\na,#DIV/0!,1\na,1,.\na,1\n")]
    ).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,x,y\na,1,2\n", "stimulus,x,y"),
        ("", "stimulus,x,y"),
        ("stimulus,x,y\na,1,2\na,left,2\n", "line 3: 'left' is not a number"),
        ("stimulus,x,y\na,1,5,2,5\n", "line 2: 5 cells"),
        ("stimulus;x;y\na;1.234;500\n", "'1.234' may be a decimal or a thousand"),
        ("stimulus;x;y;start_ms\na;1.220;441;25.300\n", "may be a decimal or a thousand"),
        ('stimulus,x,y,note\na,1,2,"blink\na,3,4,\n', "line 2: a quote is not closed"),
        ("stimulus,x,X,y\na,1,2,3\n", "two columns"),
    ],
)
def test_what_is_ambiguous_or_wrong_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
