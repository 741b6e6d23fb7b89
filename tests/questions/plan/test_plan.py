"""`plan` as users meet it: the published sizes, the refusals, and the command."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import samplewise as sw
from samplewise.cli.main import main
from samplewise.questions.plan.sizing import Sizing
from samplewise.questions.plan.study import Study
from samplewise.show.pages import page_of

WIDE = ["plan", "--features", "300", "--auc", "0.8"]  # too large to simulate, and so quick


@pytest.fixture(scope="module")
def published():
    return sw.plan(features=10, prevalence=0.2, auc=0.85)


def test_the_median_size_is_that_of_samplesizedev(published):
    assert published.rows == pytest.approx(535, rel=0.12)
    assert published.low < published.rows < published.high < 1.1 * published.low
    assert published.events == round(0.2 * published.rows)
    assert published.fits > 1_000 and published.notes == ()


def test_the_assured_size_is_that_of_pmsims():
    assert sw.plan(20, 0.3, 0.8, slope=0.85, assurance=0.8).rows == pytest.approx(1_173, rel=0.12)


def test_the_table_gives_the_published_figures_at_the_size_of_the_formula(published):
    assert published.formula_rows == 309
    assert np.interp(309, published.sizes, published.slopes) == pytest.approx(0.831, abs=0.015)
    assert np.interp(309, published.sizes, published.probability_errors) == pytest.approx(0.051, abs=0.003)


def test_the_table_agrees_with_the_answer(published):
    at_answer = published.sizes == published.rows
    assert published.reached[at_answer] == pytest.approx([0.5], abs=0.005)
    assert published.slopes[at_answer] == pytest.approx([0.9], abs=0.01)
    assert (published.slopes_low < published.slopes).all() and (published.slopes < published.slopes_high).all()


def test_the_words_and_plot_give_the_rows_and_their_error(published):
    page, span = page_of(published), f"{published.low} to {published.high} rows"
    assert page.headline.startswith(f"Plan for {published.rows} rows") and page.tone == "go"
    assert span in page.sureness and span in repr(published)
    sw.plot(published)
    np.testing.assert_array_equal(pyplot.gcf().axes[0].lines[0].get_ydata(), published.slopes)
    pyplot.close("all")


def test_a_size_that_reaches_the_slope_by_luck_is_not_advised():
    plan = sw.plan(1, 0.2, 0.97, slope=0.7)
    overall_risk, luck, separation = plan.notes
    assert "246 rows" in overall_risk and "luck" in luck and "no fit exists" in separation
    assert "Plan for more" in page_of(plan).headline and page_of(plan).tone != "go"
    assert (plan.slopes > 0.05).all()


def test_a_size_from_theory_alone_says_so():
    plan = sw.plan(300, 0.2, 0.8)
    assert plan.fits == 0 and "not simulated" in repr(plan) and "95%" not in repr(plan)


def test_a_seed_gives_one_answer():
    first, again, other = (
        Sizing(Study(8, 0.3, 0.8, 0.85, 0.5), np.random.default_rng(seed), work=0.03).size() for seed in (1, 1, 2)
    )
    assert first == again != other
    unseeded = sw.plan(300, 0.2, 0.8, random_state=None)
    assert sw.plan(300, 0.2, 0.8, random_state=unseeded.seed).to_dict() == unseeded.to_dict()


@settings(max_examples=4)
@given(st.integers(400, 900), st.floats(0.001, 0.4), st.floats(0.51, 0.99), st.floats(0.8, 0.97))
def test_more_features_or_assurance_need_more_rows_whichever_outcome_is_the_event(features, prevalence, auc, slope):
    rows = sw.plan(features, prevalence, auc, slope).rows
    assert sw.plan(features + 100, prevalence, auc, slope, assurance=0.6).rows > rows
    assert sw.plan(features, 1 - prevalence, auc, slope).rows == pytest.approx(rows, rel=0.001)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": 0}, "whole number of at least 1"),
        ({"features": 2.5}, "whole number"),
        ({"features": True}, "whole number"),
        ({"features": float("inf")}, "whole number"),
        ({"features": 10**6}, "up to 1,000"),
        ({"prevalence": 0}, "with and without"),
        ({"prevalence": 20}, "mean 20%, write 0.2"),
        ({"prevalence": 1}, "mean 1%, write 0.01"),
        ({"prevalence": 1e-5}, "past the limit"),
        ({"prevalence": "0.2"}, "must be a number"),
        ({"auc": 0.5}, "say nothing"),
        ({"auc": 1}, "settle the outcome"),
        ({"auc": float("nan")}, "must be a number"),
        ({"slope": 1}, "endless rows"),
        ({"assurance": 1}, "certain"),
        ({"assurance": 0.2}, "0.5 to 0.99"),
        ({"random_state": -1}, "The seed must"),
    ],
)
def test_an_impossible_input_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        sw.plan(**{"features": 10, "prevalence": 0.2, "auc": 0.85} | change)


def test_the_command_reads_percents_and_prints_the_result_as_json(capsys):
    assert main([*WIDE, "--prevalence", "99.9%", "--slope", "0.85", "--assurance", "80%", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert printed == sw.plan(300, 0.999, 0.8, 0.85, 0.8).to_dict()


def test_the_command_answers_in_words_and_writes_a_report(capsys, tmp_path):
    assert main([*WIDE, "--prevalence", "0.2", "--out", str(tmp_path / "plan.html")]) == 0
    headline = f"Plan for {sw.plan(300, 0.2, 0.8).rows:,} rows"
    assert capsys.readouterr().out.startswith(headline)
    assert headline in (tmp_path / "plan.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("typed", "message"), [("20", "write 0.2"), ("a fifth", "--prevalence must be a number")])
def test_the_command_refuses_a_prevalence_that_it_cannot_read(typed, message, capsys):
    assert main([*WIDE, "--prevalence", typed]) == 2
    assert message in capsys.readouterr().err
