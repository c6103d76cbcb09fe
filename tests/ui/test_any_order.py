"""Whatever a user does in whatever order, the dashboard ends with what they last chose."""

import io

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from streamlit.proto.WidgetStates_pb2 import WidgetStates

from efs.bundle import load_study
from efs.data.options import ReadOptions
from efs.methods.registry import RECOMMENDED
from efs.ui.data.origin import Origin
from efs.ui.keeping import recent
from efs.ui.keeping.store import Store
from efs.ui.shell.workspace import WORKSPACES, new_id
from efs.ui.study.choices import StudyChoices, table_choices
from efs.ui.study.state import current_study
from tests.ui.conftest import drop, finish, go_to, number_of, workspace_of
from tests.ui.tables import FACTS, as_file, table

SHEET_COLUMNS = ["sample", "class", *FACTS]


def experiment(seed):
    """Give a table and its sheet. All experiments use the same ids and the same file names."""
    frame = table(seed).assign(**{"class": lambda f: f["class"] + str(seed)})
    return [
        ("rna.csv", as_file(frame.drop(columns=SHEET_COLUMNS[1:]))),
        ("sheet.csv", as_file(frame[SHEET_COLUMNS])),
    ]


def proteins(seed):
    frame = table(10 + seed).drop(columns=SHEET_COLUMNS[1:])
    return "protein.csv", as_file(frame.rename(columns=lambda name: name.replace("g", "p")))


class Browser:
    """It sends the values of the controls that it shows, which the server may have redrawn."""

    def __init__(self, page):
        self.page = page
        self.look()

    def look(self):
        assert not self.page.exception
        self.tree = self.page._tree
        self.states = {state.id: state for state in self.tree.get_widget_states().widgets}

    def send(self, widget=None, is_seen=True):
        if widget is not None:
            self.states[widget.id] = widget._widget_state
        self.page._run(WidgetStates(widgets=self.states.values()))
        assert not self.page.exception
        if is_seen:
            self.look()


def dashboard(open_page, reads, store):
    class Dashboard(RuleBasedStateMachine):
        @initialize()
        def begin(self):
            self.browser = new_id()
            self.answers = {}  # by experiment: the covariates and the preparation
            self.number = self.studied = None
            self.pinned = []
            self.open()
            self.drop_an_experiment(0, False)

        def open(self):
            self.page = open_page("data", browser=self.browser)
            self.tab = Browser(self.page)

        @property
        def chosen(self):
            return self.answers.setdefault(self.number, {"covariates": set(), "prepare": "none"})

        @rule(number=st.integers(0, 1), backwards=st.booleans())
        def drop_an_experiment(self, number, backwards):
            self.let_the_reading_end()
            drop(self.page, *experiment(number)[:: -1 if backwards else 1])
            if self.number not in (None, number):
                self.page.button(key="data.replace").click().run()
            if number != self.number:
                self.number, self.has_proteins = number, False
            self.let_the_reading_end()

        @rule()
        def add_or_remove_a_second_table(self):
            self.let_the_reading_end()
            if self.has_proteins:
                key = f"data.remove.{number_of(self.page, 'protein.csv')}"
            else:
                key = "data.join"
                drop(self.page, proteins(self.number))
            self.page.button(key=key).click().run()
            self.has_proteins = not self.has_proteins
            self.let_the_reading_end()

        @rule()
        def drop_a_file_that_is_no_table(self):
            drop(self.page, ("reads.fastq", b"@r1\nACGTACGT\n+\nIIIIIIII\n"))
            self.tab.look()

        @rule(name=st.sampled_from(FACTS), is_seen=st.booleans())
        def toggle_a_covariate(self, name, is_seen):
            self.chosen["covariates"] ^= {name}
            widget = self.tab.tree.multiselect(key="data.covariates")
            self.tab.send(widget.set_value(sorted(self.chosen["covariates"])), is_seen)

        @precondition(lambda self: not self.has_proteins)
        @rule(kind=st.sampled_from(["none", "log"]), is_seen=st.booleans())
        def choose_the_preparation(self, kind, is_seen):
            self.chosen["prepare"] = kind
            self.tab.send(self.tab.tree.selectbox(key="data.prepare").set_value(kind), is_seen)

        @rule()
        def end_the_reading_unseen(self):
            self.wait()
            self.tab.send(is_seen=False)

        @rule(name=st.sampled_from(["panel", "explore", "predict"]))
        def look_at(self, name):
            go_to(go_to(self.page, name), "data")
            self.tab.look()

        @rule()
        def reload(self):
            self.open()

        @rule(pin=st.booleans())
        def start_a_study_and_go_back_to_the_data(self, pin):
            self.let_the_reading_end()
            workspace = workspace_of(self.page)
            choices = workspace.state(StudyChoices)
            choices.methods, choices.sizes, choices.folds = [RECOMMENDED], [2], 2
            table_choices(workspace).repeats = 1
            table_choices(workspace).pinned = workspace.dataset.features[:pin]
            go_to(go_to(self.page, "panel").button(key="study.run").click().run(), "data")
            self.studied = workspace.dataset.checksum
            self.tab.look()

        @rule()
        def restart(self):
            self.let_the_reading_end()
            pinned = table_choices(workspace_of(self.page)).pinned
            WORKSPACES.close_all()
            self.answers = {self.number: self.chosen}
            self.open()
            self.let_the_reading_end()
            assert table_choices(workspace_of(self.page)).pinned == pinned

        def wait(self):
            reads.set()
            for job in [*workspace_of(self.page).jobs.values()]:
                assert job.ended.wait(120)
            reads.clear()

        @rule()
        def let_the_reading_end(self):
            self.wait()
            finish(self.page)
            self.tab.look()

        def teardown(self):
            self.let_the_reading_end()
            workspace = workspace_of(self.page)
            shown = {*self.page.multiselect(key="data.covariates").value}
            assert shown == self.chosen["covariates"]
            assert {*workspace.dataset.labels} == {f"A{self.number}", f"B{self.number}"}
            assert len(workspace.dataset.features) == 8 * (1 + self.has_proteins)
            desk = store.desk(workspace.key)
            kept = store.record(desk.table).table
            assert store.content(kept.files["data"][1]) == experiment(self.number)[0][1]
            for options in workspace.dataset.options, ReadOptions.from_json(kept.options):
                found = {"covariates": {*options.covariates}, "prepare": options.prepare or "none"}
                assert found == self.chosen
            rows = [button.label for button in self.page.button].count("Reopen")
            assert 1 <= rows <= 2
            if self.studied:
                self.check_the_kept_study(workspace, store.record(desk.study))
            WORKSPACES.close_all()

        def check_the_kept_study(self, workspace, record):
            study = load_study(io.BytesIO(store.content(record.study)))
            files = {k: (name, store.content(at)) for k, (name, at) in record.table.files.items()}
            options = ReadOptions.from_json(record.table.options)
            data = Origin(files=files).read(options, lambda share: None)
            assert data.checksum == study.source.checksum == self.studied
            assert current_study(workspace).source.checksum == self.studied

    return Dashboard


@pytest.mark.slow
@pytest.mark.parametrize(("examples", "steps"), [(3, 10), (20, 16)])
def test_any_order_ends_with_the_last_choices(
    examples, steps, open_page, reads, monkeypatch, tmp_path
):
    monkeypatch.setattr(recent, "STORE", store := Store(tmp_path, 1e8))
    run_state_machine_as_test(
        dashboard(open_page, reads, store),
        settings=settings(
            max_examples=examples,
            stateful_step_count=steps,
            deadline=None,
            derandomize=True,
            phases=["generate"],
            suppress_health_check=list(HealthCheck),
        ),
    )
