"""A pasted signature is scored on Compare, and can become the panel."""

from benchmarks.simulated import shifted_classes
from efs.study.scoring import signatures
from efs.ui.study.choices import StudyChoices, table_choices, wanted_settings
from efs.ui.study.state import current_study
from tests.ui.conftest import finish, workspace_of


def test_a_pasted_list_is_scored_and_made_the_panel(open_page, monkeypatch):
    monkeypatch.setattr(signatures, "RANDOM_LISTS", 3)
    dataset = shifted_classes([30, 30], 30, 2)
    page = open_page("compare", dataset)
    workspace = workspace_of(page)
    choices = workspace.state(StudyChoices)
    choices.methods, choices.sizes, table_choices(workspace).repeats = [], [1], 1
    finish(page.button(key="study.run").click().run())

    first, second = dataset.features[:2]
    page.text_area(key="signature.pasted").set_value(f"{first}, {second}, GONE")
    finish(next(each for each in page.button if each.label == "Score it").click().run())
    assert any(
        "2 of its 3 markers" in each.value and "GONE" in each.value for each in page.markdown
    )

    finish(page.button(key="signature.panel.0").click().run())
    study = current_study(workspace)
    assert {*study.panel_names} == {first, second}
    assert study.settings == wanted_settings(workspace)
