import pytest

from efs.ui.study.choices import table_choices
from tests.study.outcomes import cohort
from tests.ui.conftest import charts, finish, go_to, workspace_of
from tests.ui.steps import words


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("kind", "measure", "new_chart"),
    [("value", "R²", "new-values"), ("survival", "C-index", "new-risk-groups")],
)
def test_every_page_speaks_the_outcomes_language(open_page, kind, measure, new_chart):
    page = open_page("train", cohort(kind, covariates=("age",)))
    finish(page.button(key="train").click().run())
    assert any(caption.value.startswith(measure) for caption in page.caption)
    table_choices(workspace_of(page)).repeats = 1
    finish(go_to(page, "compare").button(key="study.run").click().run())
    curves = charts(page)["curves"]
    assert curves["layout"]["yaxis"]["title"]["text"].startswith(measure) and not page.warning
    assert {"Covariates alone", "Filter"} < {trace.get("name") for trace in curves["data"]}
    assert "held-out" in charts(go_to(page, "panel")) and "a gain of" in words(page)
    finish(go_to(page, "predict").button(key="predict.loaded").click().run())
    assert new_chart not in charts(page) and "trained on 150 of these" in words(page)
    workspace_of(page).load(cohort(kind, seed=1))
    finish(page.button(key="predict.loaded").click().run())
    assert new_chart in charts(page) and measure in page.success[0].value


@pytest.mark.slow
def test_the_outcome_and_covariates_can_be_changed(open_page):
    page = open_page("data")
    finish(page.button(key="data.example.breast_vdx").click().run())
    assert "survival" in charts(page)
    finish(page.multiselect(key="data.covariates").set_value(["age", "grade"]).run())
    for choice, kind in ("class", "classes"), ("the value of age", "value"):
        finish(page.selectbox(key="data.label").set_value(choice).run())
        design = workspace_of(page).dataset.design
        assert (design.outcome.kind, "age" in design.covariates.levels) == (kind, kind == "classes")
