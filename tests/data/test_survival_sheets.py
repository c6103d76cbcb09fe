"""One survival outcome, written in many ways. Each is read rightly, or asked about."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from efs.outcomes import Survival
from tests.data.files import upload

RNG = np.random.default_rng(0)
N = 40
DAYS_FOLLOWED = RNG.integers(20, 3000, N)
DIED = RNG.random(N) < 0.6
AGE = RNG.integers(45, 85, N)
START = pd.Timestamp("2008-01-01") + pd.to_timedelta(RNG.integers(0, 2000, N), "D")
END = START + pd.to_timedelta(DAYS_FOLLOWED, "D")
BORN = START - pd.to_timedelta(AGE * 365, "D")
VALUES = pd.DataFrame(RNG.normal(8, 1, (N, 12)).round(2), columns=[f"G{j}" for j in range(12)])
IDS = [f"P{i:02}" for i in range(N)]


def coded(event, censored):
    return np.where(DIED, event, censored)


def of_the_dead(values):
    return np.where(DIED, np.array(values, str), "")


def of_the_living(values):
    return np.where(DIED, "", np.array(values, str))


def dates(form, *columns):
    return [column.strftime(form) for column in columns]


def serials(*columns):
    return [(column - pd.Timestamp("1899-12-30")).days for column in columns]


T = DAYS_FOLLOWED
OTHER = RNG.integers(1, 90, N)
# Headings and columns. These need no question.
CLEAR = {
    "OS_days|OS_STATUS": [T, coded("1:DECEASED", "0:LIVING")],
    "futime|fustat": [T, coded(1, 0)],
    "Survival time (d)|Death": [T, coded("Yes", "No")],
    "Survival (days)|Status (0=dead, 1=alive)": [T, coded(0, 1)],
    "Survival (days)|status (1 = alive, 2 = dead)": [T, coded(2, 1)],
    "follow-up|outcome": [T, coded("DOD", "NED")],
    "days_to_biopsy|age|days_followed|vital": [OTHER, AGE, T, coded("dead", "Alive")],
    "time to relapse (days)|relapse": [T, coded("relapsed", "no relapse")],
    "RFS_days|RFS_event|OS_days|OS_event": [OTHER, coded(0, 1), T, coded(1, 0)],
    "OS_event|PFS_event|PFS_time|OS_time": [coded(1, 0), coded(0, 1), OTHER, T],
    "last_seen_day|death_day|state": [of_the_living(T), of_the_dead(T), coded("Dead", "Alive")],
    "last_contact|days_to_death|vital_status": [
        T - 9 * DIED,
        of_the_dead(T),
        coded("Dead", "Alive"),
    ],
    "Überlebenszeit (Tage)|Vitalstatus": [T, coded("verstorben", "lebt")],
    "Nachbeobachtung Tage|Tod": [T, coded("ja", "nein")],
    "durée de suivi (jours)|statut vital": [T, coded("décédé", "vivant")],
    "supervivencia_dias|estado": [T, coded("fallecido", "vivo")],
    "sopravvivenza giorni|decesso": [T, coded("sì", "no")],
    "Tage bis Tod|Tage bis letzter Kontakt|Zustand": [
        of_the_dead(T),
        of_the_living(T),
        coded("tot", "lebend"),
    ],
    "生存时间|生存状态": [T, coded("死亡", "存活")],
    "surgery|last seen|status": [*dates("%Y-%m-%d", START, END), coded("dead", "alive")],
    "Geburtsdatum|Diagnosedatum|letzter Kontakt|Status": [
        *dates("%d.%m.%Y", BORN, START, END),
        coded("tot", "lebt"),
    ],
    "inclusion|dernières nouvelles|décès": [*dates("%d/%m/%Y", START, END), coded("oui", "non")],
    "dx_date|fu_date|dead": [*serials(START, END), coded(1, 0)],
    "A|B|C": [*dates("%Y%m%d", START, END), coded("Dead", "Alive")],
    "diagnosed|date of death|last visit|vital status": [
        *dates("%m/%d/%Y", START),
        of_the_dead(*dates("%m/%d/%Y", END)),
        of_the_living(*dates("%m/%d/%Y", END)),
        coded("Dead", "Alive"),
    ],
}
# These leave doubt, and the answers settle it.
DOUBTFUL = {
    "days|status": [T, coded(2, 1)],
    "days|survived": [T, coded(0, 1)],
    "days|is_alive": [T, coded("FALSE", "TRUE")],
    "survival days|censor flag": [T, coded(0, 1)],
    "Tage|lebt": [T, coded("nein", "ja")],
    "jours|vivant": [T, coded(0, 1)],
    "DFS days|disease free": [T, coded("no", "yes")],
    "elinaika|elossa": [T, coded(0, 1)],
    "czas|zgon": [T, coded("tak", "nie")],
    "ikä|aika|tila": [AGE, T, coded("kuollut", "elossa")],
    "yaş|süre|durum|cinsiyet": [AGE, T, coded("ölü", "sağ"), np.resize(["E", "K"], N)],
    "alku|loppu|tila": [*dates("%d.%m.%Y", START, END), coded("K", "E")],
    "x|y2|vital_status": [OTHER, T, coded("Dead", "Alive")],
    "kuolema|seuranta|tila": [of_the_dead(T), of_the_living(T), coded("kuollut", "elossa")],
    "biopsy|surgery|last contact|status": [
        *dates("%Y-%m-%d", START - pd.Timedelta(days=9), START, END),
        coded("dead", "alive"),
    ],
}


def read(headings, columns, where, options=None):
    facts = pd.DataFrame(dict(zip(headings.split("|"), columns, strict=True)))
    facts.insert(0, "sample", IDS)
    if where == "sheet":
        table = VALUES.assign(sample=IDS).set_index("sample").T.rename_axis("gene")
        files = table.to_csv(), facts[::-1].to_csv(index=False, sep=";")
    else:
        files = (pd.concat([facts, VALUES], axis=1).to_csv(index=False),)
    return read_dataset(*map(upload, files), options=options)


def is_right(dataset):
    outcome = dataset.outcome
    return (
        isinstance(outcome, Survival)
        and dataset.features == list(VALUES)
        and outcome.times.tolist() == T.tolist()
        and outcome.events.tolist() == DIED.tolist()
    )


def some_answer_is_right(headings, columns, where, options, depth=0):
    try:
        return is_right(read(headings, columns, where, options))
    except NeedsChoice as question:
        answers = [question.answered(options, choice) for choice in question.choices]
        return depth < 3 and any(
            some_answer_is_right(headings, columns, where, each, depth + 1) for each in answers
        )
    except InputError:
        return False


@pytest.mark.parametrize("where", ["sheet", "margin"])
@pytest.mark.parametrize("headings", CLEAR)
def test_it_is_read_without_a_question(headings, where):
    dataset = read(headings, CLEAR[headings], where)
    assert is_right(dataset)
    assert any(text.startswith("The event is") for text in dataset.warnings)
    assert is_right(read(headings, CLEAR[headings], where, dataset.options))


@pytest.mark.parametrize("where", ["sheet", "margin"])
@pytest.mark.parametrize("headings", DOUBTFUL)
def test_it_is_asked_about_and_an_answer_settles_it(headings, where):
    with pytest.raises(NeedsChoice):
        read(headings, DOUBTFUL[headings], where)
    assert some_answer_is_right(headings, DOUBTFUL[headings], where, ReadOptions())


@pytest.mark.parametrize(
    ("headings", "columns"),
    [
        ("diagnosis|days_to_collection", [coded("AML", "healthy"), T]),
        ("Gruppe|CRP", [coded("A", "B"), T]),
        ("kind|age", [coded("x", "y"), AGE]),
        ("material|yield", [coded("tumour", "normal"), T]),
    ],
)
def test_plain_classes_raise_no_question(headings, columns):
    assert read(headings, columns, "sheet").labels is not None


@pytest.mark.parametrize(
    ("headings", "columns", "cause"),
    [
        (
            "days_to_death|vital_status",
            [of_the_dead(T), coded("Dead", "Alive")],
            "'censored' have no",
        ),
        (
            "follow_up_days|vital_status",
            [of_the_living(T), coded("Dead", "Alive")],
            "'events' have no",
        ),
        ("time|event", [T, coded("1", "")], "what a blank means"),
        (
            "last_contact|vital_status",
            [*dates("%Y%m%d", END), coded("Dead", "Alive")],
            "holds dates",
        ),
    ],
)
def test_what_would_bias_the_study_is_refused_for_its_cause(headings, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(headings, columns, "sheet")


def test_the_unit_is_kept_and_joined_columns_share_it():
    columns = [of_the_dead(T), of_the_living(T / 7), coded("Dead", "Alive")]
    outcome = read("days_to_death|weeks_followed|vital_status", columns, "sheet").outcome
    assert_allclose(outcome.times, T)
    assert outcome.unit == "days" and outcome.categories.names[0].endswith(" days")


def test_normal_tissue_has_no_survival_unless_it_is_restored():
    tissue = np.where(np.arange(N) < 5, "Solid Tissue Normal", "Primary Tumor")
    given = "time|event|Gewebe", [T, coded(1, 0), tissue], "sheet"
    assert read(*given).samples == IDS[5:]
    assert read(*given, ReadOptions(restore=("P00",))).samples == ["P00", *IDS[5:]]


def test_a_class_whose_ids_match_no_sample_is_refused():
    sheet = pd.DataFrame({"sample": np.where(np.arange(N) < 13, np.char.add(IDS, "x9"), IDS)})
    sheet["class"] = np.repeat(["a", "b", "c"], [14, 13, 13])
    table = VALUES.assign(sample=IDS).to_csv(index=False)
    with pytest.raises(InputError, match="13 of the 14 samples that are 'a' in the sheet match no"):
        read_dataset(upload(table), upload(sheet.to_csv(index=False)))
