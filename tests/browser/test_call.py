"""A sample's answer prints on one sheet."""

import re

import pytest

from benchmarks.simulated import shifted_classes
from efs import run_study
from efs.report.call import explain_call
from efs.report.render import render_call


@pytest.mark.slow
def test_the_longest_call_fits_on_one_page(chromium):
    study = run_study(shifted_classes([12] * 6, 100, 2.5), methods=[], repeats=1, folds=3, size=48)
    prediction = study.predict(shifted_classes([1] * 6, 100, 2.5, seed=1))
    with chromium.new_page() as page:
        page.set_content(render_call(explain_call(prediction, study, 0)))
        page.locator(".chart .main-svg").last.wait_for(state="attached")
        for paper in "Letter", "A4":
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
