"""One feature's pictures."""

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset
from efs.charts.explore import by_fact, survival_by_half
from efs.data.audit import audit
from efs.explore.statistics import feature_statistics
from efs.study.fitting.cohort import Cohort


def statistics(columns, **reading):
    table = pd.DataFrame(columns).rename("s{}".format).rename_axis("sample").reset_index()
    data = read_dataset(table, **reading)
    return feature_statistics(data, Cohort.of(data, audit(data)))


@pytest.mark.parametrize(("ct", "events"), [("no", 15), ("yes", 5)])
def test_the_high_half_has_more_of_the_gene(ct, events):
    rng = np.random.default_rng(0)
    columns = {
        "time": rng.uniform(1, 60, 40).round(1),
        "event": np.r_[[1] * 5, [0] * 20, [1] * 15],
        "ESR1": np.linspace(22, 30, 40),
        "PGR": rng.normal(26, 1, 40),
    }
    found = statistics(columns, time="time", event="event", ct=ct, normalise="none")
    names = [trace.name or "" for trace in survival_by_half(found, 0, found.values_of(0)).data]
    assert any(n.startswith("High") and n.endswith(f": {events} events in 20") for n in names)


def test_a_feature_is_drawn_by_site_and_by_a_number():
    rng = np.random.default_rng(0)
    ages = rng.permutation(np.arange(30, 70))
    columns = {
        "class": ["case", "control"] * 20,
        "age": ages,
        "site": ["Oslo"] * 20 + ["Bern"] * 20,
        "ESR1": np.r_[np.zeros(20), np.full(20, 5)] + rng.uniform(0, 1, 40),
        "PGR": rng.normal(0, 1, 40),
    }
    found = statistics(columns, ignore=["age"])
    assert list(found.facts) == ["site", "age"]
    values = found.values_of(0)
    figure = by_fact(found, 0, values, found.facts["site"])
    for boxes in figure.data:
        sites = np.array(figure.layout.yaxis.ticktext)[np.round(boxes.y).astype(int)]
        assert ((sites == "Bern") == (np.array(boxes.x) > 3)).all()
    dots = by_fact(found, 0, values, found.facts["age"]).data
    assert sorted(x for each in dots for x in each.x) == sorted(ages)
