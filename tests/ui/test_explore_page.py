import json
from dataclasses import replace

import pytest

from efs.ui.study.choices import wanted_settings
from efs.ui.widgets.text import escape
from tests.studies import FORMULA, MARKUP, awkward_data, awkward_study
from tests.study.outcomes import KINDS, cohort
from tests.ui.conftest import charts, finish, go_to, workspace_of
from tests.ui.steps import with_study, words


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", KINDS)
def test_it_opens_on_the_best_feature_for_every_outcome(open_page, kind):
    page = finish(open_page("explore", cohort(kind, covariates=("age",))))
    assert page.dataframe[0].value["feature"][0] == "g19" and "**g19**" in words(page)
    assert {"volcano", "feature"} <= set(charts(page)) and "allowing for 'age'" in words(page)
    page.session_state["explore.map"] = "Gates against the filter"
    assert "gate-map" in charts(finish(page.run()))


def test_a_list_is_found_pinned_and_ranked_with_names_as_text(open_page):
    page = go_to(with_study(open_page("panel", awkward_data()), awkward_study()), "explore")
    page.text_area(key="explore.list").input(f"{MARKUP}\n{FORMULA}\n*none*").run()
    table = page.dataframe[0].value
    assert sorted(table["EFS+MLPs (recommended)"]) == [1, 2] and table["SVM-RFE"].notna().all()
    assert escape("Not in these data: '*none*'") in words(page)
    assert MARKUP not in words(page) + json.dumps(charts(page))
    page.button(key="explore.pinned").click().run()
    page.button(key="feature.excluded").click().run()
    wanted = wanted_settings(workspace_of(page))
    assert len(wanted.pinned) == 1 and {*wanted.pinned, *wanted.excluded} == {MARKUP, FORMULA}
    assert "feature-pair" in charts(page.text_input(key="feature.other").input("echo").run())

    workspace_of(page).load(other := cohort("value"))
    assert "Found 0 features" in words(finish(page.run())) and "feature" in charts(page)
    workspace_of(page).load(replace(other, features=[f"p{name}" for name in other.features]))
    assert len(finish(page.run()).dataframe[0].value) == len(other.features)
