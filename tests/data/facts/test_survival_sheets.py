"""One survival outcome, written in many ways. Each is read rightly, or asked about."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from efs import run_study
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from efs.outcomes import Survival
from efs.study.external.reading import read_for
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
ENTRY = RNG.integers(0, 1500, N)  # days on study
OLD = AGE * 365 + OTHER  # days of age, many of which look like a spreadsheet's dates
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
    "age_entry|age_exit|status": [OLD, OLD + T, coded(1, 0)],
    "agein|age at last contact|dead": [OLD + 10_000, OLD + 10_000 + T, coded(1, 0)],
    "age|age_at_event|event": [AGE, AGE + T, coded(1, 0)],
    "entry|exit|died": [ENTRY, ENTRY + T, coded("yes", "no")],
    "tstart|tstop|death": [0 * T, T, coded(1, 0)],
    "stop day|start day|status": [ENTRY + T, ENTRY, coded("dead", "alive")],
    "follow_up_start|follow_up_end|status": [ENTRY, ENTRY + T, coded(1, 0)],
    "follow-up start|follow-up end|status": [*dates("%Y-%m-%d", START, END), coded(1, 0)],
    "Eintrittsalter|Austrittsalter|Status": [OLD, OLD + T, coded("tot", "lebt")],
    "âge à l'inclusion|âge à la sortie|décès": [OLD, OLD + T, coded("oui", "non")],
    "día de inicio|día final|estado": [ENTRY, ENTRY + T, coded("fallecido", "vivo")],
    "age at diagnosis|age at death|age at last follow-up|vital status": [
        OLD,
        of_the_dead(OLD + T),
        of_the_living(OLD + T),
        coded("Dead", "Alive"),
    ],
    "age at menarche|age at enrolment|age at exit|event": [OTHER, OLD, OLD + T, coded(1, 0)],
    # A duration stays one, whatever else lies within it.
    "age_entry|age_exit|OS_days|OS_event": [OLD, OLD + T, T, coded(1, 0)],
    "days to treatment|time|event": [T // 3, T, coded(1, 0)],
    "follow-up days from entry|age at entry|status": [T, AGE // 5, coded(1, 0)],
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
    "tuloikä|lähtöikä|tila": [OLD, OLD + T, coded("kuollut", "elossa")],
    "giriş|çıkış|durum": [ENTRY, ENTRY + T, coded(1, 0)],
    "t0|t1|status": [ENTRY, ENTRY + T, coded(1, 0)],
    "entry|time|event": [ENTRY, ENTRY + T, coded(1, 0)],
    "entry day|time|event": [T // 9, T, coded(1, 0)],
    "age|time|event": [OLD, OLD + T, coded(1, 0)],
    "age|exit|status": [OLD, OLD + T, coded(1, 0)],
    "age at biopsy|age at surgery|age at exit|event": [OLD - OTHER, OLD, OLD + T, coded(1, 0)],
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


@pytest.mark.slow_after(8)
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
        ("status|diastolic|systolic", [coded(1, 0), AGE + 20, AGE + 60 + OTHER // 4]),
        ("diagnosis|age_entry|age_exit", [coded("AML", "healthy"), OLD, OLD + T]),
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


def test_a_start_may_be_numbers_in_another_unit_or_none():
    columns = [AGE, 12 * AGE + OTHER, coded(1, 0)]
    given = "age at entry (years)|age at exit (months)|event", columns, "sheet"
    outcome = read(*given).outcome
    assert (outcome.times.tolist(), outcome.unit) == (OTHER.tolist(), "months")
    from_birth = read(*given, ReadOptions(start=""))
    assert read(*given, from_birth.options).outcome.times.tolist() == columns[1].tolist()


def test_a_number_is_no_start_for_a_date():
    columns = [AGE, *dates("%Y-%m-%d", END), coded(1, 0)]
    with pytest.raises(InputError, match="dates in both"):
        read(
            "age|seen|event", columns, "sheet", ReadOptions(time="seen", event="event", start="age")
        )


# Ten patients have three intervals each, and ten have one. Those with an odd number die.
PATIENT = np.r_[np.arange(10).repeat(3), 10:20]
FROM = np.r_[np.tile([0, 7, 14], 10), np.zeros(10, int)]
LAST_DAY = 20 + 3 * PATIENT
TO = np.where((FROM < 14) & (PATIENT < 10), FROM + 7, LAST_DAY)
INTERVALS = [np.char.add("K", PATIENT.astype(str)), FROM, TO, (TO == LAST_DAY) * (PATIENT % 2)]


@pytest.mark.parametrize("where", ["sheet", "margin"])
@pytest.mark.parametrize(
    ("headings", "answers"),
    [
        ("id2|tstart|tstop|death", {}),
        ("Fall|Beginn|Ende|Ereignis", {}),
        ("potilas|alku|loppu|kuollut", {"time": "loppu", "event": "kuollut", "event_code": "1"}),
        ("patient|time|time2|event", {"time": "time2", "event": "event"}),
    ],
)
def test_each_interval_is_followed_to_its_patients_end(headings, answers, where):
    if answers:
        with pytest.raises(NeedsChoice, match=answers["time"]):
            read(headings, INTERVALS, where)
    dataset = read(headings, INTERVALS, where, ReadOptions(**answers))
    assert dataset.outcome.times.tolist() == (LAST_DAY - FROM).tolist()
    assert dataset.outcome.events.tolist() == (PATIENT % 2 == 1).tolist()
    assert dataset.design.subjects.tolist() == PATIENT.tolist()


def test_the_first_intervals_alone_keep_their_patients_end():
    dataset = read("patient|start|stop|event", INTERVALS, "sheet", ReadOptions(only=("start=0",)))
    assert dataset.outcome.times.tolist() == list(range(20, 80, 3))
    assert dataset.outcome.events.tolist() == [False, True] * 10


def test_an_interval_is_followed_only_to_the_next_event():
    columns = [*INTERVALS[:3], (FROM == 7) * 1]
    outcome = read("patient|start|stop|event", columns, "sheet").outcome
    assert outcome.times[:3].tolist() == [14, 7, 6]
    assert outcome.events[:3].tolist() == [True, True, False]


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


def test_a_cohort_without_the_studys_start_is_not_counted_from_birth():
    headings, columns = ["age_entry", "age_exit", "status"], [OLD, OLD + T, coded(1, 0)]
    study = run_study(read("|".join(headings), columns, "sheet"), methods=[], repeats=1)
    cohort = pd.DataFrame(dict(zip(headings, columns, strict=True)), [f"V{i}" for i in range(N)])
    cohort[list(VALUES)] = np.random.default_rng(1).normal(8, 1, VALUES.shape)

    def validated(table):
        content = table.rename_axis("sample").to_csv()
        return study.validate(read_dataset(upload(content), label="status"))

    assert validated(cohort).design.outcome.times.tolist() == T.tolist()
    with pytest.raises(InputError, match="from 'age_entry', which is not here"):
        validated(cohort.drop(columns="age_entry"))


@pytest.mark.parametrize("entry, end", [("age_entry", "age_exit"), ("age", "age at last contact")])
def test_an_entry_is_no_feature_of_a_small_clinical_table(entry, end):
    rng = np.random.default_rng(0)
    start, years = rng.uniform(40, 70, 60).round(1), rng.uniform(1, 9, 60).round(1)
    facts = {entry: start, end: (start + years).round(1), "event": np.arange(60) % 2}
    measured = {name: rng.normal(26, 3, 60).round(1) for name in ("bmi", "weight", "IL6")}
    dataset = read_dataset(pd.DataFrame(facts | measured))
    assert dataset.features == [*measured]
    assert_allclose(dataset.outcome.times, years, atol=1e-3)


def ageing_patients(seed):
    """Only age brings death on, and blood pressure rises with it."""
    rng = np.random.default_rng(seed)
    age = rng.uniform(40, 85, 150).round(1)
    death, end = rng.exponential(8 * np.exp((62 - age) / 10)), rng.uniform(5, 15, 150)
    facts = {
        "patient": [f"P{seed}-{i}" for i in range(150)],
        "age_entry": age,
        "age_exit": (age + 0.1 + np.minimum(death, end)).round(1),
        "death": 1 * (death < end),
    }
    measured = {name: rng.normal(26, 3, 150).round(1) for name in ("IL6", "IL8", "TNF")}
    return pd.DataFrame(facts | measured | {"sbp": rng.normal(70 + age, 8).round()})


def test_the_age_at_entry_explains_a_marker_that_only_follows_it():
    study = run_study(read_dataset(ageing_patients(0)), methods=[], repeats=1)
    assert not study.summary()["signal"]
    assert "cannot be told apart from 'age_entry'" in study.summary()["verdict"]


def test_the_age_at_entry_can_be_a_covariate_and_the_age_at_exit_cannot():
    with pytest.raises(InputError, match="is the outcome"):
        read_dataset(ageing_patients(0), covariates=["age_exit"])
    study = run_study(
        read_dataset(ageing_patients(0), covariates=["age_entry"]), methods=[], repeats=1
    )
    assert study.summary()["baseline"]["estimate"] > 0.7 and not study.summary()["signal"]

    def read_new(frame):
        return read_for(study.source, {"data": upload(frame.to_csv(index=False))}, ReadOptions())

    new = ageing_patients(1)
    assert study.validate(read_new(new)).estimate > 0.7
    risks = study.predict(read_new(new.drop(columns=["age_exit", "death"]))).table["predicted"]
    assert risks.corr(new["age_entry"]) > 0.9
