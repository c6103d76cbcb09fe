import threading

import numpy as np
import pytest

from efs.ui.data.origin import Origin
from tests.data.files import BY_GENE, GENES, LABELS, SAMPLES, TIDY, text
from tests.ui.conftest import charts, drop, finish, go_to, number_of, workspace_of
from tests.ui.steps import words
from tests.ui.tables import BARE, sheet


def upload(page, content, name="mine.csv"):
    return finish(drop(page, (name, content.encode())))


def choose(page, widget, value):
    widget.set_value(value).run()
    return workspace_of(finish(page)).dataset


@pytest.fixture
def page(open_page):
    return open_page("data")


@pytest.mark.slow
def test_example_and_xor1(page):
    assert page.title[0].value == "MLP-EFS" and not charts(page)
    finish(page.button(key="data.example.alzheimer").click().run())
    assert workspace_of(page).dataset.values.shape == (333, 127)
    assert charts(page)["classes"]["data"][0]["x"] == [242, 91]
    assert [trace["name"] for trace in charts(page)["pca"]["data"]] == ["control", "impaired"]
    assert "The checks found no" in words(page)

    page.number_input(key="n_train").set_value(50)
    page.number_input(key="noise").set_value(0)
    finish(page.button(key="data.generate").click().run())
    assert workspace_of(page).dataset.values.shape == (1050, 20)


def test_sheet_and_symbols_complete_an_upload_after_a_page_switch(page):
    upload(page, text([["gene", *SAMPLES], *BY_GENE]))
    assert "sample sheet" in page.info[0].value and not page.error
    assert workspace_of(page).dataset.name == "XOR1"
    upload(page, text([["id", "kind"], *zip(SAMPLES, LABELS, strict=True)]))
    assert not page.error
    go_to(go_to(page, "train"), "data")
    dataset = workspace_of(upload(page, "id,symbol\nACTB,actin\n")).dataset
    assert (dataset.labels.tolist(), dataset.descriptions[0]) == (LABELS, "actin")


@pytest.mark.slow
def test_question_is_asked_and_each_decision_can_be_changed(page):
    notes = {"stage": list("aabbccdd"), "cage": list("pqrspqrs"), "code": list("stuvwxyz")}
    upload(
        page,
        TIDY.rename(columns={"class": "<b>*x*</b>"}).assign(**notes).to_csv(index=False),
    )
    assert choose(page, page.selectbox(key="data.answer.label"), "<b>*x*</b>").features == GENES
    assert set(choose(page, page.selectbox(key="data.label"), "stage").labels) == set("abcd")
    assert len(choose(page, page.multiselect(key="data.classes"), list("abc")).samples) == 6
    page.multiselect(key="data.merge").set_value(["a", "b"])
    finish(page.button(key="data.do_merge").click().run())
    assert choose(page, page.selectbox(key="data.role.code"), "id").samples[0] == "s"
    assert choose(page, page.selectbox(key="data.prepare"), "log").recipe.kind == "log"
    choose(page, page.selectbox(key="data.role.cage"), "subject")
    choose(page, page.selectbox(key="data.sought"), "MYC")
    dataset = choose(page, page.selectbox(key="data.role.MYC"), "note")
    assert (dataset.features, set(dataset.labels)) == (GENES[:-1], {"a + b", "c"})
    assert (dataset.recipe.kind, workspace_of(page).audit.subject_column) == ("log", "cage")

    assert choose(page, page.multiselect(key="data.classes"), ["c"]) is dataset
    assert "one class" in page.error[0].value
    assert page.multiselect(key="data.classes").value == ["a + b", "c"]


def test_leak_is_shown_as_text_and_can_be_restored(page):
    upload(page, TIDY.assign(**{"*x*": np.equal(LABELS, "ill") * 1}).to_csv(index=False))
    assert r"\*x\*" in words(page) and not page.warning
    assert len(workspace_of(page).audit.columns) == 5
    choose(page, page.multiselect(key="data.restore"), ["*x*"])
    assert len(workspace_of(page).audit.columns) == 6


def test_refused_file_can_be_read_another_way(page):
    upload(page, TIDY.assign(kind=LABELS, **{"class": "x"}).to_csv(index=False))
    page.text_input(key="data.retry.label").set_value("kind")
    finish(page.button(key="data.retry.submit").click().run())
    assert workspace_of(page).dataset.label_name == "kind"


def test_cancel_leaves_the_loaded_data(page, monkeypatch):
    def endless(origin, options, progress):
        while not threading.Event().wait(0.01):
            progress(0.5)

    monkeypatch.setattr(Origin, "read", endless)
    page.button(key="data.example.colon").click().run()
    finish(page.button(key="cancel.data.load").click().run())
    assert "Cancelled" in page.info[0].value
    assert workspace_of(page).dataset.name == "XOR1"


def press(page, key):
    return workspace_of(finish(page.button(key=key).click().run())).dataset


@pytest.mark.slow
def test_an_earlier_sheet_labels_a_new_file_only_when_asked(page, open_page):
    upload(upload(page, sheet(), "first-sheet.csv"), BARE, "first.csv")
    page = open_page("data", same_browser_as=page)
    assert "first-sheet.csv" in " ".join(each.value for each in page.markdown)
    upload(page, BARE.replace("ACTB", "ALB"), "second.csv")
    assert press(page, "data.replace").name == "first.csv"
    assert "sample sheet" in page.info[0].value
    role = page.selectbox(key=f"data.part.{number_of(page, 'first-sheet.csv')}")
    assert choose(page, role, "labels").name == "second.csv"
    assert press(page, "data.close").name == "XOR1"
    assert page.title[0].value == "MLP-EFS"


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("refused", ["%PDF", BARE])
def test_after_a_refusal_uploads_apply_to_the_loaded_data(page, refused):
    upload(upload(page, TIDY.to_csv(index=False)), refused, "other")
    if refused == BARE:  # the symbols could be meant for it
        press(page, f"data.remove.{number_of(page, 'other')}")
    dataset = workspace_of(upload(page, "id,symbol\nACTB,actin\n")).dataset
    assert (dataset.name, dataset.descriptions[0], len(page.error)) == ("mine.csv", "actin", 0)


@pytest.mark.slow
def test_a_new_sheet_is_read_afresh_and_the_table_keeps_its_preparation(page):
    upload(upload(page, BARE), sheet("aabbccdd"))
    page.multiselect(key="data.merge").set_value(["a", "b"])
    press(page, "data.do_merge")
    choose(page, page.selectbox(key="data.prepare"), "log")
    assert set(choose(page, page.multiselect(key="data.classes"), ["c", "d"]).labels) == set("cd")
    choose(page, page.multiselect(key="data.classes"), ["a + b", "c"])
    dataset = press(upload(page, sheet("abbcccdd")), "data.labels")
    assert (dataset.labels.tolist(), dataset.recipe.kind) == ([*"abbcccdd"], "log")


def test_a_sheet_that_the_page_asks_for_is_used_at_once(page):
    press(upload(upload(page, TIDY.to_csv(index=False)), BARE, "other.csv"), "data.replace")
    assert workspace_of(upload(page, sheet(), "sheet.csv")).dataset.name == "other.csv"


def test_long_class_names_stay_distinct(page):
    names = [f"invasive ductal carcinoma of the breast, {label}, untreated" for label in LABELS]
    upload(page, TIDY.assign(**{"class": names}).to_csv(index=False))
    for chart in ("pca", "distributions"):
        shown = [trace["name"] for trace in charts(page)[chart]["data"][:2]]
        assert "ill" in shown[0] and "well" in shown[1]


@pytest.mark.slow
def test_marks_are_kept_and_can_be_forgotten(page):
    upload(page, TIDY.to_csv(index=False))
    press(page, "data.mark")
    for name, mark in {"first": "c2", "header": "1", "ids": "A", "last": "E9"}.items():
        page.text_input(key=name).set_value(mark).run()
    assert press(page, "marks.read").features == GENES[:3]
    assert press(page, "data.unmark").features == GENES
