"""Plots and reports of every kind of result. The results are cached, so these share one file."""

import json
import re
import shutil

import numpy as np
import pytest
from matplotlib import pyplot
from playwright.sync_api import sync_playwright
from sklearn.linear_model import Ridge
from support.models import linear_rows
from support.results import KINDS, MARKUP, result

import samplewise as sw
from samplewise.show.pages import page_of
from samplewise.show.terminal import print_answer
from samplewise.show.units import Units

BROWSER = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("chromium is not on PATH, so the reports are not tested in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_every_result_plots_and_displays(kind):
    found = result(kind)
    ax = sw.plot(found)
    ax.figure.canvas.draw()
    assert ax.has_data() and ax.get_xlabel() and ax.get_ylabel()
    html = found._repr_html_()
    assert (
        "<svg" in html
        and "<img" not in html
        and not re.search(r"\bnan\b", re.sub(r"<svg.*?</svg>", "", html, flags=re.S))
    )
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["format"] == 1


def test_a_plot_labels_its_interval_and_gives_the_split_a_panel():
    risk, split = sw.plot(result("analysis").curve).figure.axes
    assert {"95% interval", "training risk"} <= set(risk.get_legend_handles_labels()[1])
    assert {"variance", "bias² + noise"} <= set(split.get_legend_handles_labels()[1])
    _, own = pyplot.subplots()
    assert sw.plot(result("analysis"), own) is own and len(own.figure.axes) == 1
    assert "90% range" in own.get_legend_handles_labels()[1]


def test_a_tall_peak_leaves_the_floor_readable():
    curve = sw.learning_curve(sw.LeastSquares(), *linear_rows(300, 20, noise=3))
    ax = sw.plot(curve)
    assert curve.risk.max() > 300 * curve.risk.min()
    heights = ax.transAxes.inverted().transform(ax.transData.transform(np.column_stack([curve.sizes, curve.risk])))[
        :, 1
    ]
    assert heights.min() > 0.05 and heights.max() < 1 and heights[0] - heights[-1] > 0.08


def test_a_table_shows_rounding_error_as_zero():
    curve = sw.learning_curve(sw.LeastSquares(), *linear_rows(100, 20), sizes=[5, 10, 80], repeats=4)
    (grid,) = page_of(curve).numbers
    assert curve.train_risk[0] != 0 and grid.rows[0][grid.header.index("training")] == "0"


def test_one_repeat_calls_no_value_of_a_sweep_worse():
    curve = sw.complexity_curve(Ridge(), *linear_rows(100), param="alpha", values=[1, 1000], repeats=1)
    assert page_of(curve).sureness.startswith("One repeat cannot tell")


def test_the_report_runs_from_the_answer_to_how_to_reproduce(tmp_path):
    sw.report(result("analysis"), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    marks = [
        "<h1>",
        "<svg",
        "new rows</th>",
        "Cause: interpolation",
        "Remedy:",
        ">Numbers<",
        ">What was done<",
        "How to reproduce",
        "scikit-learn",
    ]
    assert (places := [html.index(mark) for mark in marks]) == sorted(places)


def test_a_narrow_terminal_keeps_the_remedys_code_on_one_line(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "12")
    analysis = result("analysis")
    print_answer(page_of(analysis))
    assert len(analysis.remedies[0].code) > 12
    assert analysis.remedies[0].code in capsys.readouterr().out.splitlines()


@pytest.mark.parametrize("measure", [sw.learning_curve, sw.analyze])
def test_the_reported_call_reproduces_the_curve(measure):
    X, y = linear_rows(100)
    groups = np.arange(100) // 2
    first = measure(Ridge(alpha=3), sw.Table(X, y, groups=groups, test_size=0.3), loss="absolute", random_state=5)
    again = eval(page_of(first).call, {"sw": sw, "Ridge": Ridge, "X": X, "y": y, "groups": groups})
    np.testing.assert_allclose(getattr(again, "curve", again).risk, getattr(first, "curve", first).risk)


def test_the_answer_is_in_the_targets_units():
    X, y = linear_rows(2000, noise=50)
    analysis = sw.analyze(Ridge(), X, y, rivals=False, follow_up=False)
    assert page_of(analysis).figures.rows[0][1].startswith(f"{np.sqrt(analysis.advice.risk_today):.3g} (")
    assert analysis.advice.risk_today == pytest.approx(analysis.curve.risk[-1], rel=0.02)


@pytest.mark.parametrize(
    ("loss", "gap", "words"),
    [
        ("zero-one", (0.046, 0.00034, 0.092), ("4.6 points", "0.0 to 9.2")),
        ("auc", (0.01234, -0.00001, 0.0247), ("0.012", "0.000 to 0.025")),
        ("squared", (0.0, 0.0, 0.0), ("0.0", "0.0 to 0.0")),
    ],
)
def test_a_gap_and_its_interval_have_the_same_decimals(loss, gap, words):
    assert Units.of(sw.Curve.from_points([10, 100], [0.3, 0.1], loss=loss)).gap(*gap) == words


@pytest.mark.parametrize("kind", ["analysis", "comparison", "sweep", "map", "exact analysis", "forecast"])
def test_a_report_in_a_browser(kind, browser, tmp_path):
    sw.report(result(kind), path := tmp_path / "report.html")
    page, requests, errors = browser.new_page(viewport={"width": 390, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()] and errors == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("img, script").count() == 0
    assert kind in ("exact analysis", "forecast") or MARKUP in page.inner_text("body")
    assert all(len(chart.get_attribute("aria-label")) > 30 for chart in page.locator("svg").all())

    def brightness(selector, name):
        colour = page.evaluate(f"getComputedStyle(document.querySelector({selector!r})).{name}")
        return np.mean([float(part) for part in re.findall(r"[\d.]+", colour)[:3]])

    page.emulate_media(color_scheme="dark")
    assert brightness("body", "backgroundColor") < 50 and brightness("svg text", "fill") > 200
    page.emulate_media(media="print")
    assert brightness("body", "backgroundColor") > 200 and brightness("svg text", "fill") < 50
