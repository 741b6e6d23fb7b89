from fractions import Fraction

import pandas as pd
import pytest

from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points


@pytest.mark.parametrize(
    "content",
    [
        "x,y,p\n1,1,0.001\n0.1,1,0.999\n",
        "x,y,p\n1,1,1/1000\n1 / 10,1.0,999/1000\n",
        "Two points\n\nP;X;Y\n0,001;1;1\n0,999;0,1;1\nTotal;;\n",
        "x,y,probability,remark\n1,1,0.1%,far\n1e-1,1,99.9%,near\n",
        "x,y,p\n2/2,3/3,1/1000\n0.1,1,0.999\n",
        "dose,y,p\n1,1,0.001\n0.1,1,0.999\n",
    ],
)
def test_numbers_stay_exact(save, content):
    X, y, p = read_points(save(content), ReadOptions())
    assert [[Fraction(cell) for cell in row] for row in X] == [[1], [Fraction(1, 10)]]
    assert list(map(Fraction, y + p)) == [1, 1, Fraction(1, 1000), Fraction(999, 1000)]


def test_digits_past_a_float_and_labels_are_kept(save):
    content = "x1,x2,y,p,note\n0.12345678901234567890123,−1/3,cat,1/2,a\n2,3,dog,1/2,b\n"
    notes = []
    points = read_points(save(content), ReadOptions(), tell=notes.append)
    assert points == ([["0.12345678901234567890123", "-1/3"], ["2", "3"]], ["cat", "dog"], ["1/2", "1/2"])
    assert "'note'" in notes[0]


def test_a_workbook_gives_the_decimals_that_it_shows(tmp_path):
    pd.DataFrame({"x": [1, 0.1], "y": [1, 2], "p": [0.3, 0.7]}).to_excel(tmp_path / "p.xlsx", index=False)
    assert read_points(tmp_path / "p.xlsx", ReadOptions()) == ([["1"], ["0.1"]], ["1", "2"], ["0.3", "0.7"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,1\n", "no column 'p'"),
        ("y,p\n1,1\n", "no feature"),
        ("x,z,y,p\n1,2,1,1\n", "numbers in column 'z'"),
        ("x,y,p\n1,1,1/2\n2,1,1/0\n", "line 3: column 'p' has '1/0'"),
        ("x,y,p\n1,1,10-Jan\n", "line 2: column 'p' has '10-Jan'"),
        ("x,y,p\n2pi,1,1\n", "line 2: column 'x' has '2pi'"),
        ("x,y,p\n1,2 kg,1\n", "line 2: column 'y' has '2 kg'"),
        ("x,y,p\n1,1,1.5\n2,1,-0.5\n", "line 3.*negative"),
        ("x,y,p\n1,1,0.5\n2,,0.5\n", "line 3: column 'y' has no value"),
    ],
)
def test_mistakes(save, content, message):
    with pytest.raises(ValueError, match=message):
        read_points(save(content), ReadOptions())
