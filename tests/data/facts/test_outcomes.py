import numpy as np
import pandas as pd
import pytest

from efs import read_dataset
from efs.data.audit import audit
from efs.data.options import NeedsChoice
from efs.errors import InputError
from tests.data.files import upload

TIMES, EVENTS = np.arange(20) * 7 % 20 * 1.5, np.arange(20) % 2 == 0
GENES = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=[*"ABCD"])


def read(columns, **roles):
    frame = pd.concat([pd.DataFrame(columns), GENES], axis=1).add_prefix("S", axis=0)
    return read_dataset(upload(frame.to_csv(index_label="sample")), **roles)


def coded(event, censored):
    return np.where(EVENTS, event, censored)


@pytest.mark.parametrize(
    "columns",
    [
        {"time": TIMES, "event": coded(1, 0), "treatment": np.arange(20) // 10},
        {"time (months)": TIMES, "event": coded(1, 0), "hiv_status": ["pos"] * 4 + ["neg"] * 16},
        {"futime": TIMES, "fustat": coded(1, 0)},
        {"t.rfs": TIMES, "e.rfs": coded(True, False)},
        {"survival time (months)": TIMES, "vital status": coded("Dead", "Alive")},
        {"follow-up (days)": TIMES, "status": coded("relapse", "no relapse")},
        {
            "DFS_MONTHS": TIMES / 2,
            "DFS_STATUS": coded("0:DiseaseFree", "1:Recurred/Progressed"),
            "OS_MONTHS": TIMES,
            "OS_STATUS": coded("1:DECEASED", "0:LIVING"),
        },
        {
            "days_to_death": coded(TIMES, np.nan),
            "days_to_last_followup": coded(np.nan, TIMES),
            "vital_status": coded("Dead", "Alive"),
        },
    ],
)
def test_a_time_and_a_status_are_proposed(columns):
    dataset = read(columns)
    assert (dataset.features, dataset.outcome.events.tolist()) == ([*"ABCD"], EVENTS.tolist())
    np.testing.assert_array_equal(dataset.outcome.times, TIMES)


@pytest.mark.parametrize("status", [{"status": coded(2, 1)}, {"censored": coded(0, 1)}])
def test_an_unclear_code_is_asked_about(status):
    with pytest.raises(NeedsChoice, match="--event-code"):
        read({"time": TIMES} | status)
    code = str(next(iter(status.values()))[0])
    assert (
        read({"time": TIMES} | status, event_code=code).outcome.events.tolist() == EVENTS.tolist()
    )


def test_a_time_course_is_no_survival():
    assert (
        read({"time": np.arange(20) // 5, "status": coded("infected", "mock")}).label_name
        == "status"
    )


@pytest.mark.parametrize(
    ("columns", "roles", "cause"),
    [
        (
            {"time": TIMES - TIMES.mean(), "event": coded(1, 0)},
            {"time": "time"},
            "negative in 'S0'",
        ),
        ({"time": TIMES, "event": 0}, {}, "no sample had the event"),
        ({"time": TIMES, "event": np.arange(20) < 2}, {}, "2 samples had the event"),
        ({"y": [3.5] * 20}, {"value": "y"}, "constant"),
        ({"y": TIMES}, {"value": "y", "log_value": True}, "0 or less in 'S0'"),
        ({"y": TIMES, "z": TIMES * 30}, {"value": "y", "covariates": ["z"]}, "'z' is a copy"),
        ({"class": coded("a", "b"), "z": coded(3, 1)}, {"covariates": ["z"]}, "'z' is a copy"),
        ({"time": TIMES, "event": EVENTS}, {"covariates": ["event"]}, "is the outcome"),
        ({"time": TIMES, "event": EVENTS}, {"covariates": ["sex"]}, "no column 'sex'"),
    ],
)
def test_bad_input_is_refused_for_its_cause(columns, roles, cause):
    with pytest.raises(InputError, match=cause):
        audit(read(columns, **roles))


def test_samples_without_an_outcome_are_named_and_its_copies_set_aside():
    dataset = read({"value": [np.nan, *TIMES[1:]], "E": np.log(TIMES + 1e-9)})
    assert "'S0'" in dataset.warnings[0] and audit(dataset).restorable == ("E",)
