"""Nothing that the user chose is lost or changed, however slowly the data are read."""

from dataclasses import replace

import pytest

from benchmarks.simulated import shifted_classes
from efs.ui.study.choices import table_choices, wanted_settings
from efs.ui.study.state import change_test, start_resizing
from tests.studies import as_csv, awkward_data, awkward_study
from tests.ui.conftest import drop, finish, go_to, number_of, open_tab, workspace_of
from tests.ui.steps import quickly, run, study_of, with_study, words
from tests.ui.tables import BARE, FACTS, TABLES, as_file, sheet, table


def test_a_study_waits_for_the_last_covariate(open_page, reads):
    page = finish(drop(open_page("data"), ("mine.csv", TABLES[0])))
    reads.clear()
    page.multiselect(key="data.covariates").set_value(["age"]).run()
    page.multiselect(key="data.covariates").set_value(["age", "stage"]).run()
    assert "Find the panel" not in words(go_to(page, "panel"))
    reads.set()
    assert [*study_of(run(quickly(finish(page)))).design.covariates.levels] == ["age", "stage"]


def test_a_refused_choice_costs_no_other(open_page, reads):
    page = finish(drop(open_page("data"), ("mine.csv", TABLES[0])))
    reads.clear()
    page.multiselect(key="data.classes").set_value(["A"]).run()
    page.multiselect(key="data.covariates").set_value(["age"]).run()
    reads.set()
    assert workspace_of(finish(page)).dataset.options.covariates == ("age",)
    assert "one class" in page.error[0].value


def test_the_next_experiments_sheet_waits_for_its_table(open_page):
    page = finish(drop(open_page("data"), ("old.csv", BARE.encode()), ("s.csv", sheet().encode())))
    old = workspace_of(page).dataset
    assert workspace_of(finish(drop(page, ("t.csv", sheet("xyxyxyxy").encode())))).dataset is old
    drop(page, ("new.csv", BARE.replace("ACTB", "ALB").encode()))
    assert "Not in use yet" in words(page)
    new = workspace_of(finish(page.button(key="data.replace").click().run())).dataset
    assert (new.name, "".join(new.labels)) == ("new.csv", "xyxyxyxy")


@pytest.mark.slow
def test_unticking_the_subjects_keeps_their_column(open_page):
    frame = table(0).assign(ward=[f"w{i % 5}" if i % 2 else f"v{i // 4}" for i in range(30)])
    page = finish(drop(open_page("data"), ("mine.csv", frame.to_csv(index=False).encode())))
    finish(page.selectbox(key="data.role.ward").set_value("subject").run())
    for is_on in False, True:
        finish(page.checkbox(key="data.group").set_value(is_on).run())
        assert (workspace_of(page).audit.subject_column == "ward") == is_on


@pytest.mark.slow
def test_looking_at_predict_changes_no_validation_and_a_namesake_replaces_none(open_page):
    study = awkward_study()
    first = study.validate(replace(awkward_data(1), name="theirs.csv"))
    page = with_study(open_page("predict"), study.with_validation(first))
    finish(drop(page, (first.name, as_csv(awkward_data(2)))))
    assert [each.sample_names for each in study_of(page).validations] == [first.sample_names]
    page.button(key="predict.add").click().run()
    assert [each.name for each in study_of(page).validations] == [first.name, f"{first.name} (2)"]


@pytest.mark.slow
def test_one_prevalence_stays_with_its_class(open_page):
    page = run(quickly(open_page("panel", shifted_classes([20, 20], 8, 2))))
    change_test(workspace_of(page), study_of(page), positive="B", prevalence=0.1)
    new = shifted_classes([5, 5], 8, 2, seed=1)
    before = study_of(page).predict(new).table
    assert before.equals(study_of(page).predict(new, prevalence=0.1).table)
    change_test(workspace_of(page), study_of(page), positive="A")
    assert study_of(page).predict(new).table["B"].tolist() == pytest.approx(before["B"].tolist())
    assert (
        finish(drop(go_to(page, "predict"), ("new.csv", as_csv(new)))).number_input[0].value == 90
    )


@pytest.mark.slow
def test_a_size_chosen_by_eye_stays_so(open_page):
    page = run(quickly(open_page("panel", awkward_data())))
    start_resizing(workspace_of(page), study_of(page), 4)
    assert "by eye" in run(finish(page)).warning[0].value


def test_a_pasted_list_does_not_come_back(open_page):
    page = finish(open_page("explore", awkward_data()))
    box = page.text_area(key="explore.list")
    box.input("g0\ng1").run()
    page.text_input(key="explore.search").input("echo").run()
    assert page.text_area(key="explore.list").key != box.key  # so the browser's text is dropped
    page.button(key="feature.pinned").click().run()
    assert wanted_settings(workspace_of(page)).pinned == ("echo",)


@pytest.mark.slow
def test_a_later_table_joins_and_removing_the_first_keeps_the_decisions(open_page):
    frame = table(0)
    sheet = frame[["sample", "class", *FACTS]]
    rna, protein = (
        frame[["sample"]].join(table(seed).filter(like="g").drop(columns=["age", "stage"]))
        for seed in range(2)
    )
    files = {"rna.csv": rna, "sheet.csv": sheet, "protein.csv": protein}
    *first, later = ((name, each.to_csv(index=False).encode()) for name, each in files.items())
    page = finish(drop(finish(drop(open_page("data"), *first)), later))
    finish(page.button(key="data.join").click().run())
    finish(page.multiselect(key="data.covariates").set_value(["age"]).run())
    assert [*workspace_of(page).dataset.tables] == ["rna", "protein"]
    finish(page.button(key=f"data.remove.{number_of(page, 'rna.csv')}").click().run())
    dataset = workspace_of(page).dataset
    assert (dataset.name, [*dataset.options.covariates]) == ("protein.csv", ["age"])


def test_the_learning_curve_applies_no_pending_setting(open_page):
    page = run(quickly(open_page("compare", shifted_classes([20, 20], 8, 2))))
    before = study_of(page)
    table_choices(workspace_of(page)).excluded = before.panel_names[:1]
    finish(page.button(key="compare.learning").click().run())
    assert study_of(page).learning and study_of(page).panel_names == before.panel_names


def test_what_is_moved_on_train_does_not_outdate_a_study(open_page):
    page = run(quickly(open_page("panel", shifted_classes([20, 20], 8, 2))))
    workspace = workspace_of(page)
    workspace.network, workspace.seed = replace(workspace.network, lambda1=7.0), 5
    assert "other settings" not in words(page.run())
    table_choices(workspace).size = 3
    assert "other settings" in words(page.run())


@pytest.mark.slow
def test_subgroups_are_scored_for_the_same_panel(open_page):
    page = run(quickly(go_to(finish(drop(open_page("data"), ("mine.csv", TABLES[0]))), "panel")))
    before = study_of(page)
    finish(open_tab(page, "Subgroups").multiselect(key="panel.by").set_value(["ward"]).run())
    study = study_of(page)
    assert study.panel_names == before.panel_names
    assert study.evaluation.estimate == before.evaluation.estimate
    assert [each.samples for each in study.subgroups[0].scored] == [16, 14]
    assert "other settings" not in words(page)


def test_a_fact_is_added_to_table_1_without_a_new_study(open_page):
    def is_described():
        return any(row[0].startswith("ward") for row in study_of(page).source.participants.table)

    page = run(quickly(go_to(finish(drop(open_page("data"), ("mine.csv", TABLES[0]))), "panel")))
    before = study_of(page)
    assert not is_described()
    open_tab(page, "Table 1").multiselect(key="panel.describe").set_value(["ward"]).run()
    assert is_described() and study_of(page).panel is before.panel
    assert "other settings" not in words(page)


def test_a_colleague_with_a_study_alone_is_offered_no_study_of_xor1(open_page):
    assert "XOR1" not in words(with_study(open_page("panel"), awkward_study()))


@pytest.mark.slow
def test_a_new_sheet_inherits_no_answer_about_the_old_one(open_page):
    def clinical(status):
        months = [3 + i * 7 % 40 for i in range(30)]
        return as_file(frame[["sample"]].assign(time=months, status=status))

    frame = table(0).drop(columns=["class", *FACTS])
    died = [int(i % 3 > 0) for i in range(30)]
    page = finish(drop(open_page("data"), ("p.csv", as_file(frame)), ("a.csv", clinical(died))))
    drop(page, ("b.csv", clinical([1 + each for each in died])))
    finish(page.button(key="data.labels").click().run())
    if asked := [box for box in page.selectbox if "data.answer" in str(box.key)]:
        finish(asked[0].set_value("2").run())
    assert workspace_of(page).dataset.design.outcome.events.tolist() == died
    drop(page, ("c.csv", as_file(table(0)[["sample", "class"]])))
    finish(page.button(key="data.labels").click().run())
    assert {*workspace_of(page).dataset.labels} == {"A", "B"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "role"), [("t.csv", "data"), ("other.csv", "")])
def test_a_role_that_is_changed_back_leaves_all_as_it_was(open_page, name, role):
    frame = table(0)
    measured, facts = frame.drop(columns=["class", *FACTS]), frame[["sample", "class", *FACTS]]
    page = finish(drop(open_page("data"), ("t.csv", as_file(measured)), ("s.csv", as_file(facts))))
    finish(page.multiselect(key="data.covariates").set_value(["age"]).run())
    finish(drop(page, ("other.csv", as_file(facts[["sample", "ward"]]))))
    before = workspace_of(page).dataset
    for each in "labels", role:
        finish(page.selectbox(key=f"data.part.{number_of(page, name)}").set_value(each).run())
    after = workspace_of(page).dataset
    assert (after.checksum, after.options) == (before.checksum, before.options)
    assert not page.error


@pytest.mark.slow
def test_a_new_sheet_says_which_choices_it_cleared(open_page):
    frame = table(0)
    measured, facts = frame.drop(columns=["class", *FACTS]), frame[["sample", "class", *FACTS]]
    page = finish(drop(open_page("data"), ("t.csv", as_file(measured)), ("s.csv", as_file(facts))))
    finish(page.multiselect(key="data.covariates").set_value(["age"]).run())
    drop(page, ("s.csv", as_file(facts.drop(columns="ward"))))
    assert "(the latest)" in words(page).replace("\\", "")
    page.button(key="data.labels").click().run()
    said = words(page).replace("\\", "")
    assert "choose these again: the covariates" in said and "earlier sheet, 's.csv'" in said
