"""Studies of two to four sites."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support.models import Spy, linear_rows, numbered, watched

import samplewise as sw
from samplewise.cli.main import main
from samplewise.measure import defaults


def sites(count):
    return np.repeat(np.arange(count), [30, 20, 25, 15][:count])


@pytest.mark.parametrize("count", [2, 3, 4])
def test_each_group_is_tested_equally_often_on_rows_of_the_others(count):
    groups = sites(count)
    table = sw.Table(numbered(len(groups)), linear_rows(len(groups))[1], groups=groups)
    assert table.pool == len(groups) - 30
    curve = sw.learning_curve(watched(), table, sizes=[5, table.pool])
    for train, test in Spy.splits():
        assert len(train) in (5, table.pool) and groups[test[0]] not in groups[train]
        assert sorted(test) == np.flatnonzero(groups == groups[test[0]]).tolist()
    assert np.ptp(np.bincount([groups[test[0]] for _, test in Spy.splits()], minlength=count)) == 0
    assert f"Only {count} groups" in (said := " ".join(curve.notes)) and "tests all alike" not in said


@pytest.mark.parametrize(("repeats", "words"), [(2, "3 had no test"), (14, "1 had fewer tests")])
def test_groups_that_are_tested_less_are_counted(repeats, words):
    curve = sw.learning_curve(Ridge(), sw.Table(*linear_rows(90), groups=sites(4)), sizes=[20], repeats=repeats)
    assert words in (said := " ".join(curve.notes)) and "multiple of 8 repeats" in said
    assert np.isnan(curve.high).all() == (repeats == 2)


@pytest.mark.parametrize("count", [5, 9, 13, 16])
def test_a_slow_model_is_tested_on_every_group(count, monkeypatch):
    monkeypatch.setattr(defaults, "_repeats_for", lambda source, losses: 4)
    groups = np.arange(10 * count) // 10
    sw.learning_curve(watched(), sw.Table(numbered(len(groups)), groups % 3, groups=groups), sizes=[20])
    assert {groups[row] for _, test in Spy.splits() for row in test} == set(range(count))


def test_sites_that_differ_widen_the_interval():
    (X, y), groups = linear_rows(90), sites(4)
    y = y + np.array([0, 1, -1, 5])[groups]
    grouped, plain = (sw.learning_curve(Ridge(), sw.Table(X, y, groups=each), sizes=[50]) for each in (groups, None))
    assert grouped.risk > plain.risk and grouped.high / grouped.low > 2 * plain.high / plain.low


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="Too few groups"):
        sw.Table(*linear_rows(50), groups=np.zeros(50))


@pytest.mark.parametrize("count", [2, 4])
def test_the_command_measures_a_few_sites(count, tmp_path, capsys):
    X, y = linear_rows(len(groups := sites(count)))
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y, site=np.array(list("NESW"))[groups])
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    assert main(["analyze", str(path), "--target=y", "--group=site", "--no-rivals", "--no-follow-up", "--json"]) == 0
    curve = json.loads(capsys.readouterr().out)["curve"]
    assert curve["low"][-1] < curve["risk"][-1] < curve["high"][-1] and "prove little" in " ".join(curve["notes"])
