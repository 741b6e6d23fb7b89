from samplewise.show.page import Page
from samplewise.show.report import write_page


def test_a_right_to_left_name_is_kept_apart_from_the_number_after_it(tmp_path):
    name = "کار آزاد"
    write_page(Page(subject="s", headline="h", points=[f"220 of {name}, 184 of <b>"]), tmp_path / "page.html")
    assert f"220 of <bdi>{name}</bdi>, 184 of &lt;b&gt;" in (tmp_path / "page.html").read_text(encoding="utf-8")
