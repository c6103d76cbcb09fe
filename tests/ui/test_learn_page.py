import pytest

from efs.data.synthetic import xor1_dataset
from tests.ui.conftest import charts, finish


def test_a_link_holds_the_lesson_and_its_settings(open_page):
    page = open_page("learn", query={"lesson": "copies", "copies": "5", "seed": "3"})
    assert page.info[0].value.startswith("With seed 3, the network kept 1 of the 5 copies")
    page.select_slider[0].set_value(2).run()
    assert "of the 2 copies" in page.info[0].value
    shared = open_page("learn", query=page.query_params)
    assert shared.info[0].value == page.info[0].value


@pytest.mark.parametrize("query", [{"lesson": "none"}, {"noise": "99999999", "seed": "-1"}])
def test_a_broken_link_opens_the_defaults(open_page, query):
    page = open_page("learn", query=query)
    assert [slider.value for slider in page.select_slider] == [4, 0]
    assert "xor" in charts(page) and "not understood" in page.warning[0].value


@pytest.mark.parametrize(
    ("lesson", "name", "text", "value"),
    [
        ("scg", "rate", "10", 10),
        ("sparsity", "lambda1", "0,30", 0.3),
        ("haystack", "noise", "1e1", 10),
    ],
)
def test_links_take_numbers_as_typed_and_keep_them_to_their_lesson(
    open_page, lesson, name, text, value
):
    page = open_page("learn", query={"lesson": lesson, name: text})
    assert page.select_slider[0].value == value and not page.warning
    page.segmented_control[0].set_value("xor").run()
    assert name not in page.query_params and not page.warning
    assert not any("XOR1" in link.proto.label for link in page.get("page_link"))


def test_the_answer_is_held_back_until_it_is_asked_for(open_page):
    page = open_page("learn", query={"lesson": "copies", "guess": "1"})
    assert {trace["opacity"] for trace in charts(page)["copies"]["data"]} == {0}
    assert page.info[0].value.endswith("?")
    assert page.button(key="learn.answer").click().run().info[0].value.startswith("With seed 0")


def test_the_tables_rerun_on_loaded_data_beside_the_published_figures(open_page):
    dataset = xor1_dataset(8, 8, copies=0, noise=3)
    page = open_page("learn", dataset, {"lesson": "tables", "on": "loaded"})
    assert len(charts(page)["tables"]["data"]) == 3
    finish(page.button(key="rerun").click().run())
    assert len(charts(page)["tables"]["data"]) == 7
    assert "30 splits" in page.info[0].value
