"""A table's species, on Data and on Predict."""

import io

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset, run_study
from efs.bundle import study_bytes
from efs.ui.predict.state import SAMPLES
from efs.ui.study.state import open_study
from efs.ui.widgets.tray import Upload
from tests.ui.conftest import drop, finish, workspace_of


def expression(genes, seed):
    """The first gene is raised in the cases."""
    values = np.random.default_rng(seed).normal(8, 1, (40, len(genes)))
    values[::2, 0] += 3
    table = pd.DataFrame(values.round(3), [f"s{seed}-{i}" for i in range(40)], genes)
    table.insert(0, "class", ["case", "control"] * 20)
    return table.to_csv(index_label="sample").encode()


def test_the_species_is_shown_and_can_be_changed(open_page):
    ids = ["ENSMUSG00000036427", "ENSMUSG00000059552"]
    page = finish(drop(open_page("data"), ("mice.csv", expression(ids, 0))))
    control = next(box for box in page.selectbox if box.label == "The features are")
    assert control.value == "mouse" and workspace_of(page).dataset.symbols == ["Gpi1", "Trp53"]
    finish(control.set_value("none").run())
    dataset = workspace_of(page).dataset
    assert (dataset.species, dataset.symbols) == ("none", ["", ""])


@pytest.mark.slow
def test_predict_asks_which_orthologue_to_take(open_page):
    human = read_dataset(io.BytesIO(expression(["CCL21", "TP53", "GPI"], 0)))
    study = run_study(human, methods=[], repeats=1, size=1)
    page = open_page("predict")
    open_study(workspace_of(page), Upload("study.zip", study_bytes(study, for_people=False)))
    finish(drop(page.run(), ("mice.csv", expression(["Ccl21b", "Ccl21a", "Trp53"], 1))))
    question = page.selectbox(key="predict.answer.match")
    assert question.options == ["Ccl21a", "Ccl21b", "none"]
    finish(question.set_value("Ccl21b").run())
    [marker] = workspace_of(page).results[SAMPLES].value.validation.markers
    assert (marker.found_as, marker.by) == ("Ccl21b", "orthologue")
