"""Nothing that the user chose is lost or changed, however slowly the data are read."""

import threading

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from benchmarks.simulated import shifted_classes
from efs.data.options import ReadOptions
from efs.data.tidy import tidy_frame
from efs.ui.data import loading
from efs.ui.keeping import recent
from efs.ui.keeping.store import Store
from efs.ui.study.choices import wanted_settings
from efs.ui.study.state import change_test, start_resizing
from tests.ui.conftest import drop, finish, go_to, workspace_of
from tests.ui.test_data_page import BARE, sheet
from tests.ui.test_study_pages import quickly, run, study_of, with_study, words
from tests.views.studies import as_csv, awkward_data, awkward_study

FACTS = ["age", "stage", "ward"]


def table(seed):
    frame = tidy_frame(shifted_classes([15, 15], 8, 2, seed=seed))
    frame.insert(1, "age", 40 + frame.index * 7 % 30)
    frame.insert(1, "stage", [["I", "II", "III"][i % 3] for i in frame.index])
    frame.insert(1, "ward", ["ew"[i // 2 % 2] for i in frame.index])
    return frame


TABLES = [table(seed).to_csv(index=False).encode() for seed in range(2)]


@pytest.fixture
def reads(monkeypatch):
    """While it is clear, no file is read to its end."""
    may_end = threading.Event()
    may_end.set()
    read = loading.Origin.read

    def slowly(origin, options, progress):
        while not may_end.wait(0.005):
            progress(0.5)
        return read(origin, options, progress)

    monkeypatch.setattr(loading.Origin, "read", slowly)
    monkeypatch.setattr(loading, "QUICK_SECONDS", 0)
    return may_end


def test_any_order_of_choices_ends_with_the_last_ones(open_page, reads, monkeypatch, tmp_path):
    monkeypatch.setattr(recent, "STORE", store := Store(tmp_path, 1e8))

    class Dashboard(RuleBasedStateMachine):
        @initialize()
        def begin(self):
            self.page = open_page("data")
            self.upload_under_the_same_name(0)

        @rule(number=st.integers(0, 1))
        def upload_under_the_same_name(self, number):
            drop(self.page, ("mine.csv", TABLES[number]))
            self.let_the_reading_end()
            self.number, self.covariates, self.prepare = number, set(), "none"

        @rule(names=st.sets(st.sampled_from(FACTS)))
        def choose_covariates(self, names):
            self.page.multiselect(key="data.covariates").set_value(sorted(names)).run()
            self.covariates = names
            assert {*self.page.multiselect(key="data.covariates").value} == names

        @rule(kind=st.sampled_from(["none", "log"]))
        def choose_preparation(self, kind):
            self.page.selectbox(key="data.prepare").set_value(kind).run()
            self.prepare = kind

        @rule(name=st.sampled_from(["panel", "explore", "predict"]))
        def look_at(self, name):
            go_to(go_to(self.page, name), "data")

        @rule()
        def reload(self):
            self.page = open_page("data", same_browser_as=self.page)

        @rule()
        def let_the_reading_end(self):
            reads.set()
            finish(self.page)
            reads.clear()

        def teardown(self):
            shown = {*self.page.multiselect(key="data.covariates").value}
            assert (shown, self.page.selectbox(key="data.prepare").value) == (
                self.covariates,
                self.prepare,
            )
            self.let_the_reading_end()
            workspace = workspace_of(self.page)
            kept = store.record(store.desk(workspace.key).table).table
            assert store.content(kept.files["data"][1]) == TABLES[self.number]
            for options in workspace.dataset.options, ReadOptions.from_json(kept.options):
                assert ({*options.covariates}, options.prepare or "none") == (
                    self.covariates,
                    self.prepare,
                )

    quick = settings(max_examples=5, stateful_step_count=8, deadline=None, derandomize=True)
    run_state_machine_as_test(Dashboard, settings=quick)


def test_a_study_waits_for_the_last_covariate(open_page, reads):
    page = finish(drop(open_page("data"), ("mine.csv", TABLES[0])))
    reads.clear()
    page.multiselect(key="data.covariates").set_value(["age"]).run()
    page.selectbox(key="data.role.stage").set_value("covariate").run()
    assert page.selectbox(key="data.role.stage").value == "covariate"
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
    new = workspace_of(finish(drop(page, ("new.csv", BARE.encode())))).dataset
    assert (new.name, "".join(new.labels)) == ("new.csv", "xyxyxyxy")


def test_unticking_the_subjects_keeps_their_column(open_page):
    frame = table(0).assign(ward=[f"w{i % 5}" if i % 2 else f"v{i // 4}" for i in range(30)])
    page = finish(drop(open_page("data"), ("mine.csv", frame.to_csv(index=False).encode())))
    finish(page.selectbox(key="data.role.ward").set_value("subject").run())
    for is_on in False, True:
        finish(page.checkbox(key="data.group").set_value(is_on).run())
        assert (workspace_of(page).audit.subject_column == "ward") == is_on


def test_looking_at_predict_changes_no_validation_and_a_namesake_replaces_none(open_page):
    study = awkward_study()
    first = study.validate(awkward_data(1))
    page = with_study(open_page("predict"), study.with_validation(first))
    finish(drop(page, (first.name, as_csv(awkward_data(2)))))
    assert [each.sample_names for each in study_of(page).validations] == [first.sample_names]
    page.button(key="predict.add").click().run()
    assert [each.name for each in study_of(page).validations] == [first.name, f"{first.name} (2)"]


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
    finish(page.button(key="data.join.refused").click().run())
    finish(page.multiselect(key="data.covariates").set_value(["age"]).run())
    assert [*workspace_of(page).dataset.tables] == ["rna", "protein"]
    finish(page.button(key="data.remove.In use.data").click().run())
    dataset = workspace_of(page).dataset
    assert (dataset.name, [*dataset.options.covariates]) == ("protein.csv", ["age"])
