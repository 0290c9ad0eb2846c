from pathlib import Path

import numpy as np
import pytest

from realtime_saliency import InputError
from realtime_saliency.tables import as_cell, read_table

SAME = {
    "clean": "stimulus,x,y\ncafé.jpg,1012.5,40\nb.jpg,7,8.25\n",
    "decimal commas": "stimulus;x;y\ncafé.jpg;1012,5;40\nb.jpg;7;8,25\n",
    "quoted decimal commas": 'stimulus,x,y\ncafé.jpg,"1012,5",40\nb.jpg,7,"8,25"\n',
    "thousands": "stimulus;x;y\ncafé.jpg;1.012,5;40\nb.jpg;7;8,25\n",
    "tabs": "stimulus\tx\ty\r\ncafé.jpg\t1012.5\t40\r\nb.jpg\t7\t8.25\r\n",
    "case and units": "Stimulus, X (px), Y [px]\ncafé.jpg, 1012.5, 40\nb.jpg, 7, 8.25",
    "extra columns": "y,eye,stimulus,x\n40,L,café.jpg,1012.5\n8.25,R,b.jpg,7\n",
    "title": "Study 4, x and y\n\n,,\nstimulus,x,y\n\ncafé.jpg,1012.5,40\n,,\nb.jpg,7,8.25\n",
    "spaces": "stimulus x y\ncafé.jpg 1012.5  40\nb.jpg 7 8.25\n",
    "title like a header": "x and y by stimulus\nstimulus,x,y\ncafé.jpg,1012.5,40\nb.jpg,7,8.25\n",
    "units": "stimulus,x,y\n,[px],[px]\ncafé.jpg,1012.5,40\nb.jpg,7,8.25\n",
    "units in cells": "stimulus,x,y\ncafé.jpg,1012.5 px,40px\nb.jpg,7 px,8.25px\n",
    "time units": "stimulus,x,y,start_ms\n,,,ms\ncafé.jpg,1012.5,40,1\nb.jpg,7,8.25,2 ms\n",
    "separator hint": "sep=;\nstimulus;x;y;\ncafé.jpg;1012.5;40;\nb.jpg;7;8.25;\n",
    "two files joined": "stimulus,x,y\ncafé.jpg,1012.5,40\nstimulus,x,y\nb.jpg,7,8.25\n",
}


def table_of(text, encoding="utf-8"):
    Path("table.csv").write_bytes(text.encode(encoding))
    return read_table(Path("table.csv"), ["stimulus", "x", "y"], ["start"])


def read(text, encoding="utf-8"):
    table = table_of(text, encoding)
    table.seconds("start")
    return list(zip(table.texts("stimulus"), table.pixels("x"), table.pixels("y"), strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_form_gives_the_same_rows(text, encoding):
    assert read(text, encoding) == [("café.jpg", 1012.5, 40), ("b.jpg", 7, 8.25)]


def test_three_decimals_are_decimals():
    assert read("stimulus;x;y\na;412,375;3,500\n")[0][1:3] == (412.375, 3.5)


def test_empty_cells_are_kept_as_missing():
    assert np.isnan(
        [x + y for _, x, y in read("stimulus,x,y\na,,1\na,NA,1\na,#DIV/0!,1\na,1,.\na,1\n")]
    ).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,x,y\na,1,2\n", "stimulus,x,y"),
        ("", "stimulus,x,y"),
        ("Study 4, day 2\nImage;Gaze X;y\na;1;2\n", "lacks stimulus,x. .*: Image, Gaze X, y$"),
        ("PK\3\4\0\0", "save it as CSV"),
        ("stimulus,x (%),y (%)\na,1,2\n", "x in percent; it must be in pixels"),
        ("stimulus,x,y,start\na,1,2,1 s\na,1,2,5 ms\n", "line 3: '5 ms' is not in s"),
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


@pytest.mark.parametrize("name", ["猫", "é", "Ø", "кот", "ねこ", "🙂", "Ã©"])
@pytest.mark.parametrize("rows", [1, 40, 3000])
def test_valid_utf_8_is_always_utf_8(name, rows):
    body = "".join(f"{each}.jpg,{100 + n},120\n" for each in (name, "a") for n in range(rows))
    assert set(table_of("stimulus,x,y\n" + body).texts("stimulus")) == {f"{name}.jpg", "a.jpg"}


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("start", "62.125"),
        ("start", "62,125"),
        ("Start (s)", "62.125"),
        ("start", "62.125 sec"),
        ("start", "1:02.125"),
        ("start_ms", "0:01:02,125"),
        ("start_ms", "62125"),
        ("start", "62125ms"),
        ("Start [µs]", "62125000"),
    ],
)
def test_times_come_in_seconds(heading, cell):
    table = table_of(f"stimulus;x;y;{heading}\na;1;2;{cell}\n")
    assert table.seconds("start") == pytest.approx([62.125])


def test_a_column_that_is_absent_is_empty_and_a_row_knows_its_line():
    table = table_of("Title\nstimulus,x,y\n\na,1,2\n")
    assert "start" not in table and table.texts("start") == [""]
    assert np.isnan(table.seconds("start")).tolist() == [True]
    assert str(table.error(0, "too far")) == "table.csv, line 4: too far"


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a"])
def test_a_text_like_a_formula_is_guarded_and_reads_back(text):
    assert as_cell(text) == f"'{text}"
    assert read(f"stimulus,x,y\n{as_cell(text)},1,2\n") == [(text, 1, 2)]
