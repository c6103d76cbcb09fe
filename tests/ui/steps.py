"""What a user does and reads on the pages of a study."""

import time

from efs.ui.study.choices import StudyChoices, table_choices
from efs.ui.study.state import current_study
from tests.studies import (
    QUICK,
    zipped,
)
from tests.ui.conftest import drop, finish, workspace_of


def words(page):
    """Everything on the page that is read as Markdown."""
    kinds = ("markdown", "caption", "success", "info", "warning", "error")
    texts = [element.value for kind in kinds for element in getattr(page, kind)]
    return "\n".join(texts + [each.label for each in (*page.button, *page.expander)])


def study_of(page):
    return current_study(workspace_of(page))


def upload(page, label, name, content):
    if label != "Saved study":
        return finish(drop(page, (name, content)))
    box = next(box for box in page.file_uploader if box.label == label)
    return finish(box.set_value((name, content, "application/octet-stream")).run())


def with_study(page, study):
    return upload(page, "Saved study", "study.zip", zipped(study))


def run(page):
    return finish(page.button(key="study.run").click().run())


def quickly(page):
    workspace = workspace_of(page)
    choices, table_choices(workspace).repeats = workspace.state(StudyChoices), QUICK["repeats"]
    choices.folds, choices.sizes = QUICK["folds"], QUICK["sizes"]
    return page.run()


def endless(job):
    while True:
        job.report(0.5)
        time.sleep(0.005)
