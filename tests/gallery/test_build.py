import re
from pathlib import Path

import pytest

from samplewise.gallery.build import build_gallery
from samplewise.gallery.catalogue import entry_names
from samplewise.gallery.docs import write_docs
from samplewise.gallery.entries import averaging
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import new_figure

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def quick_entry(monkeypatch):
    exhibit = Exhibit(new_figure()[0], "n < d & <script>", alt='an "alt" text')
    monkeypatch.setattr(averaging, "__doc__", "a <b> title")
    monkeypatch.setattr(averaging, "run", lambda: exhibit)
    return "averaging"


def test_a_real_entry_makes_an_offline_page(tmp_path):
    started = []
    page = build_gallery(["evidence"], tmp_path / "new" / "folder", started.append)
    html = page.read_text(encoding="utf-8")
    assert [path.name for path in page.parent.iterdir()] == ["index.html"]
    assert started == ["evidence"]
    assert html.count("<svg") == 1 and "picks 3 without" in html and "def run()" in html
    assert not re.search(r"""(src|href)=["']https?:""", html)


def test_text_is_escaped(tmp_path, quick_entry):
    html = build_gallery([quick_entry], tmp_path).read_text(encoding="utf-8")
    assert "a &lt;b&gt; title" in html and "<script>" not in html


def test_names_may_be_prefixes_and_come_in_reading_order():
    chosen = entry_names(["no-free", "Double_descent", "u_curve", "double_descent_rows"])
    assert chosen == ["u_curve", "double_descent_features", "double_descent_rows", "no_free_lunch"]
    assert entry_names(None) == entry_names([])


def test_mistakes_are_found_before_any_work(tmp_path):
    started = []
    with pytest.raises(ValueError, match="Did you mean 'evidence'"):
        build_gallery(["averaging", "evidense"], tmp_path / "unmade", started.append)
    (tmp_path / "file").write_text("kept")
    with pytest.raises(ValueError, match="Cannot write"):
        build_gallery(None, tmp_path / "file", started.append)
    assert not started and not (tmp_path / "unmade").exists()


def test_a_failing_entry_leaves_the_old_page(tmp_path, monkeypatch):
    (tmp_path / "index.html").write_text("old")
    monkeypatch.setattr(averaging, "run", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        build_gallery(["averaging"], tmp_path)
    assert (tmp_path / "index.html").read_text() == "old"


def test_the_docs_page_links_its_figures(tmp_path, quick_entry):
    write_docs(tmp_path, [quick_entry])
    (image,) = re.findall(r"!\[.*\]\((.*)\)", (tmp_path / "gallery.md").read_text(encoding="utf-8"))
    assert (tmp_path / image).read_bytes()[8:12] == b"WEBP"


def test_the_committed_page_has_every_entry():
    page = (DOCS / "gallery.md").read_text(encoding="utf-8")
    assert re.findall(r"\(gallery/(\w+)\.webp\)", page) == entry_names()
    assert sorted(path.stem for path in (DOCS / "gallery").iterdir()) == sorted(entry_names())
