"""Time the server's work for each click on Data, Explore and Panel, and print it as JSON.

`run_time` starts this script with a table, once for each release, whose folder is on PYTHONPATH.
It has no browser, so the time to draw a page is not counted.
"""

import gc
import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from streamlit.testing.v1 import AppTest

from efs.study.provisional import Provisional
from tests.ui.conftest import SCRIPT, drop, go_to, open_tab, workspace_of

PATIENCE = 3600  # seconds
FIRST_VERDICT = "Panel's first verdict"
TABS = ("Sensitivity and specificity", "Calibration and benefit", "Each feature", "Heat map")
TABS += ("Other methods", "Misclassified", "Table 1", "Methods")

Click = tuple[str, Callable[[], object]]


def now() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def wait_for_jobs(page: AppTest) -> None:
    while running := [job for job in workspace_of(page).jobs.values() if not job.ended.is_set()]:
        assert running[0].ended.wait(PATIENCE)
        page.run()
    assert not page.exception


def first_verdict(page: AppTest) -> np.ndarray:
    """Run the study, and give the time from the click until its first round could be shown."""
    shown = []
    newer = Provisional.newer

    def watched(self: Provisional) -> object:
        if study := newer(self):
            shown.append(now())
        return study

    Provisional.newer = watched
    button = go_to(page, "data").button(key="data.find")
    start = now()
    button.click().run()
    wait_for_jobs(page)
    return shown[0] - start


def on_explore(page: AppTest) -> Iterator[Click]:
    def open_map(name: str) -> None:
        page.session_state["explore.map"] = name
        page.run()

    yield "Explore: open it", lambda: go_to(page, "explore")
    yield "Explore: search", lambda: page.text_input(key="explore.search").input("g123").run()
    yield "Explore: clear the search", lambda: page.text_input(key="explore.search").input("").run()
    yield "Explore: plot against", lambda: page.text_input(key="feature.other").input("g7").run()
    for name in "pin", "unpin":
        yield f"Explore: {name}", lambda: page.button(key="feature.pinned").click().run()
    yield "Explore: pathways", lambda: open_map("Pathways")
    yield "Explore: volcano plot", lambda: open_map("Volcano plot")


def on_panel(page: AppTest) -> Iterator[Click]:
    def steer() -> None:
        page.session_state["panel.steering"] = True
        page.run()

    yield "Panel: open it", lambda: go_to(page, "panel")
    for tab in [each.label for each in page.tabs if each.label in TABS]:
        yield f"Panel: {tab}", lambda tab=tab: open_tab(page, tab)
    yield "Panel: limit the features", steer


def on_data(page: AppTest) -> Iterator[Click]:
    def normalise() -> None:
        page.selectbox(key="data.normalise").set_value("median").run()

    yield "Data: open it", lambda: go_to(page, "data")
    yield "Data: normalise", normalise
    assert workspace_of(page).dataset.recipe.normalise == "median"


def measure(table: str) -> dict[str, list[float]]:
    page = AppTest.from_string(SCRIPT, default_timeout=PATIENCE).run()
    wait_for_jobs(drop(page, ("table.csv", Path(table).read_bytes())))
    wait_for_jobs(go_to(page, "data"))
    gc.freeze()  # as the server does when it has warmed up
    found = {FIRST_VERDICT: first_verdict(page).tolist()}
    for clicks in on_explore, on_panel, on_data:
        for name, click in clicks(page):
            start = now()
            click()
            wait_for_jobs(page)
            found[name] = (now() - start).tolist()
    return found


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
