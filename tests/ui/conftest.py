"""Driving pages without a browser.

page = open_page("train", dataset)        # an AppTest, already run; XOR1 if no data are given
page.button(key="train").click().run()
finish(page)                              # waits for its jobs, and runs it again
workspace_of(page).results, charts(page)  # the charts are Plotly JSON, by name
"""

import json
import threading

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import WidgetList

from efs.data.examples import APP_ROOT
from efs.ui.data import loading
from efs.ui.shell.workspace import SESSION_KEY, WORKSPACES, new_id

TIMEOUT = 120  # the first fit may have to compile the core
SCRIPT = f"import runpy; runpy.run_path({str(APP_ROOT / 'app.py')!r})['main']()"


def _by_key(widgets, key):
    """Without the generation that `bound` puts after it."""
    (found,) = (widget for widget in widgets if (widget.key or "").partition("#")[0] == key)
    return found


WidgetList.__call__ = _by_key


def drop(page, *files):
    """Each is a name and its content."""
    box = next(box for box in page.file_uploader if ".upload#" in box.key)
    return box.set_value([(name, content, "text/csv") for name, content in files]).run()


def workspace_of(page):
    return WORKSPACES.open(page.session_state[SESSION_KEY])


def number_of(page, name):
    """Give the number by which the controls of a file on Data are known."""
    files = workspace_of(page).state(loading.DataState).tray.files
    return next(each.number for each in files if each.name == name)


def finish(page):
    for job in list(workspace_of(page).jobs.values()):
        assert job.ended.wait(TIMEOUT)
    page.run()
    assert not page.exception
    return page


def charts(page):
    mounted = [json.loads(element.proto.json) for element in page.get("bidi_component")]
    return {data["name"]: json.loads(data["figure"]) for data in mounted if "figure" in data}


def open_tab(page, name):
    """Of Panel, which draws only the one that is open."""
    page.session_state["panel.tab"] = name
    return page.run()


def go_to(page, name):
    page.switch_page(str(APP_ROOT / "pages" / f"{name}.py")).run()
    assert not page.exception
    return page


@pytest.fixture
def open_page():
    def open_page(name, dataset=None, query=None, same_browser_as=None, browser=None):
        """`same_browser_as` another page shares its workspace, as a reload does."""
        key = same_browser_as.session_state[SESSION_KEY] if same_browser_as else browser or new_id()
        workspace = WORKSPACES.open(key)
        if dataset is not None:
            workspace.load(dataset)
        page = AppTest.from_string(SCRIPT, default_timeout=TIMEOUT)
        page.session_state[SESSION_KEY] = key
        page.run()
        page.query_params.update(query or {})
        return go_to(page, name)

    yield open_page
    WORKSPACES.close_all()


@pytest.fixture
def reads(monkeypatch):
    """While this event is clear, no reading of a file and no change of the question ends."""
    may_end = threading.Event()
    may_end.set()
    checked = loading._checked

    def slowly(workspace, job, origin, read):
        while not may_end.wait(0.005):
            job.report(0.5)
        return checked(workspace, job, origin, read)

    monkeypatch.setattr(loading, "_checked", slowly)
    monkeypatch.setattr(loading, "QUICK_SECONDS", 0)
    return may_end
