"""Layouts and codes under words that no list holds, and their look-alikes, which must stay."""

import numpy as np
import pandas as pd
import pytest

from efs.cli import main
from efs.data.audit import audit
from efs.data.facts.arranging import Expected
from efs.data.load import read_dataset, read_samples
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.data.files import text, upload, workbook

RNG = np.random.default_rng(0)
IDS = [f"K{number:02}" for number in range(1, 49)]
FEATURES = [f"F{number}" for number in range(60)]
CLASSES = ["krank", "gesund"] * 24
LOGS = (RNG.normal(13, 2, (60, 1)) + RNG.normal(0, 0.6, (60, 48))).round(3)
RAW = (2**LOGS).round(1)
READS = RNG.poisson(RAW / 20)
SHARES = (READS / READS.sum(axis=0)).round(6)
TALLIES = RNG.integers(1, 20, LOGS.shape)
CHANCES = RNG.random(LOGS.shape).round(4)
AGES = RNG.integers(30, 80, 48)
DAYS = RNG.integers(20, 2000, 48)
EVENTS = RNG.integers(0, 2, 48)


def csv(frame):
    return upload(frame.to_csv(index=False))


def sheet(classes=CLASSES, **facts):
    return pd.DataFrame({"sample": IDS, "Gruppe": classes, **facts})


def table(forms=None, corner="gene", interleaved=True):
    """`forms` give the values under each form of heading."""
    forms = forms or {"{}": LOGS}
    places = [(at, form) for form in forms for at in range(48)]
    places = sorted(places, key=lambda place: place[0]) if interleaved else places
    columns = {form.format(IDS[at], at + 1): forms[form][:, at] for at, form in places}
    return pd.DataFrame({corner: FEATURES} | columns)


def analysed(dataset):
    return sorted(dataset.labels[audit(dataset).rows])


# The first form heads the measurements.
KINDS = [
    {"{}_Lesungen": READS, "{}_Anteil": SHARES},
    {"{} lectures": READS, "{} (%)": SHARES * 100},
    {"lecturas.{}": READS, "fracción.{}": SHARES},
    {"{}|n": READS, "{}|cpm": SHARES * 1e6},
    {"{}": READS, "{}_part": SHARES},
    {"{}Menge": RAW, "{}Spektren": TALLIES},
    {"Menge [{}]": RAW, "Spektren [{}]": TALLIES},
    {"{}: количество": RAW, "{}: пептиды": TALLIES},
    {"{} hoeveelheid": LOGS, "{} Peptide count": TALLIES},
    {"{} Intensity": RAW, "{} Güte": CHANCES, "{} Treffer": TALLIES},
    {"[{1}] {0}.d.EG.Amount": RAW, "[{1}] {0}.d.EG.Hits": TALLIES},
    {"{}-valore": RAW, "{}-pvalue": CHANCES},
]


@pytest.mark.parametrize("forms", KINDS, ids=lambda forms: next(iter(forms)))
@pytest.mark.parametrize(("corner", "interleaved"), [("gene", True), ("Bezeichnung", False)])
def test_the_measurements_are_taken_from_several_columns_a_sample(forms, corner, interleaved):
    data = table(dict(reversed(forms.items())), corner, interleaved)
    dataset = read_dataset(csv(data), csv(sheet()))
    assert (dataset.samples, dataset.features) == (IDS, FEATURES)
    np.testing.assert_allclose(dataset.values, next(iter(forms.values())).T, rtol=1e-6)


def test_the_other_kind_is_on_offer_and_no_sheet_is_needed():
    dataset = read_dataset(csv(table(KINDS[0])), worksheet="Anteil")
    assert (dataset.samples, {*dataset.layout.worksheets}) == (IDS, {"Lesungen", "Anteil"})
    np.testing.assert_allclose(dataset.values, SHARES.T, rtol=1e-6)


@pytest.mark.parametrize("other", [RAW, CHANCES, LOGS[:, ::-1]], ids=["raw", "chances", "alike"])
@pytest.mark.parametrize("in_workbook", [False, True])
def test_kinds_that_leave_doubt_are_asked_about(other, in_workbook):
    data = table({"{}_eins": other, "{}_zwei": LOGS})
    rows = [[*data], *data.to_numpy().tolist()]
    content = workbook(about=[["Notes"]], data=rows) if in_workbook else text(rows)
    with pytest.raises(NeedsChoice) as asked:
        read_dataset(upload(content), csv(sheet()))
    options = asked.value.answered(ReadOptions(), asked.value.choices[1])
    dataset = read_dataset(upload(content), csv(sheet()), options=options)
    np.testing.assert_allclose(dataset.values, LOGS.T, rtol=1e-6)


@pytest.mark.parametrize(
    "forms",
    [
        {"{}_avant": LOGS, "{}_après": LOGS[:, ::-1] + 1},
        {"{}_IP": RAW, "{}_IgG": (RAW[:, ::-1] / 15).round(1)},
        {"T-{}": READS, "N-{}": RNG.poisson(RAW / 60)},
        {"{}_a": LOGS, "{}_b": (LOGS + RNG.normal(0, 0.02, LOGS.shape)).round(3)},
    ],
    ids=lambda forms: next(iter(forms)),
)
def test_two_samples_of_each_patient_stay_samples(forms):
    data = table(forms)
    labels = pd.DataFrame({"sample": data.columns[1:], "class": ["one", "other"] * 48})
    assert read_dataset(csv(data), csv(labels)).values.shape == (96, 60)


def test_two_measures_of_each_feature_stay_features():
    forms = {"{}_n": READS, "{}_part": SHARES}
    columns = {f.format(n): v[at] for f, v in forms.items() for at, n in enumerate(FEATURES)}
    dataset = read_dataset(csv(pd.DataFrame({"Kennung": IDS} | columns)), csv(sheet()))
    assert dataset.values.shape == (48, 120)


@pytest.mark.parametrize("form", ["#!{{C:{}}}{}", "{}: {}", "{}={}", "[{}]{}", "#{}:{}", "({}) {}"])
@pytest.mark.parametrize("heading", ["Gruppe", "état"])
def test_a_name_that_is_glued_to_the_first_cell_is_cut_off(form, heading):
    notes = {heading: CLASSES, "Alter": AGES}
    rows = [[*IDS, "gene"]]
    rows += [[form.format(name, cells[0]), *cells[1:], ""] for name, cells in notes.items()]
    rows += [[*values, name] for name, values in zip(FEATURES, LOGS, strict=True)]
    dataset = read_dataset(upload(text(rows)), label=heading)
    assert (dataset.features, [*dataset.labels]) == (FEATURES, CLASSES)
    assert [*dataset.facts["Alter"].numbers] == [*AGES]


LONG_HEADINGS = [
    ("sample", "attribute", "value"),
    ("Probe", "Merkmal", "Wert"),
    ("Patient", "champ", "valeur"),
    ("muestra", "variable", "dato"),
    ("record", "field_name", "x"),
    ("образец", "признак", "значение"),
]


@pytest.mark.slow_after(3)
@pytest.mark.parametrize("headings", LONG_HEADINGS, ids=lambda headings: headings[1])
@pytest.mark.parametrize("outcome", ["classes", "survival"])
def test_a_sheet_with_one_row_for_each_fact_is_pivoted(headings, outcome):
    wide = sheet(Alter=AGES)
    if outcome == "survival":
        wide = pd.DataFrame({"sample": IDS, "OS_days": DAYS, "OS_event": EVENTS, "Alter": AGES})
    long = wide.melt("sample").set_axis(headings, axis=1).iloc[:-3].sample(frac=1, random_state=0)
    if outcome == "survival":
        long = long.assign(entry=range(500, 500 + len(long)), source="registry")
    dataset = read_dataset(csv(table()), csv(long))
    assert dataset.checksum == read_dataset(csv(table()), csv(wide)).checksum
    np.testing.assert_array_equal(dataset.facts["Alter"].numbers, [*AGES[:-3], *[np.nan] * 3])


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_new_samples_are_read_in_the_same_layouts(count):
    data = table({"{}_Spektren": TALLIES, "{}_Menge": RAW}).iloc[:, : 1 + 2 * count]
    long = sheet(Alter=AGES)[:count].melt("sample")
    files = {"data": csv(data), "labels": csv(long)}
    found = read_samples(files, ReadOptions(), Expected(FEATURES))
    assert (found.samples, [*found.facts["Alter"].numbers]) == (IDS[:count], [*AGES[:count]])
    np.testing.assert_allclose(found.values, RAW.T[:count], rtol=1e-6)


def test_a_fact_that_is_given_twice_must_agree():
    long = sheet(Alter=AGES).melt("sample")
    long.loc[len(long)] = ["K01", "Gruppe", "gesund"]
    with pytest.raises(InputError, match="'K01' more than once, with different values of 'Gruppe'"):
        read_dataset(csv(table()), csv(long))


def test_a_sheet_of_visits_is_not_pivoted():
    visits = [sheet(visit=name, weight=AGES + at) for at, name in enumerate(["first", "last"])]
    assert [*read_dataset(csv(table()), csv(pd.concat(visits))).facts] == [*visits[0]][1:]


def with_code(code, classes):
    return [code] * 6 + [*classes] * (42 // len(classes))


@pytest.mark.parametrize(
    "code",
    [
        ".a",
        ".Z",
        "non évaluable",
        "nicht beurteilbar",
        "no evaluable",
        "Unevaluable",
        "not assessed",
    ],
)
def test_a_code_that_says_unknown_is_no_class(code):
    dataset = read_dataset(csv(table()), csv(sheet(with_code(code, "01"))))
    assert analysed(dataset) == sorted("01" * 21)


@pytest.mark.slow_after(3)
@pytest.mark.parametrize(
    ("code", "classes"),
    [
        ("NE", ["responder", "non-responder"]),
        ("n.b.", ["krank", "gesund"]),
        ("GX", ["G1", "G2", "G3"]),
        ("perdu de vue", ["oui", "non"]),
        ("Abbruch", ["CR", "PR", "PD"]),
        ("нет данных", "01"),
        ("M", "12"),
        ("x", "000001"),
        ("8", "01"),
        ("555", "123"),
    ],
)
def test_a_stray_code_is_asked_about(code, classes):
    files = table(), sheet(with_code(code, classes))
    with pytest.raises(NeedsChoice, match=f"'{code}' .6 samples") as asked:
        read_dataset(*map(csv, files))
    answers = (asked.value.answered(ReadOptions(), choice) for choice in asked.value.choices)
    assert [len(analysed(read_dataset(*map(csv, files), options=a))) for a in answers] == [42, 48]


def test_the_flags_that_the_question_names_work(tmp_path, capsys):
    table().to_csv(tmp_path / "data.csv", index=False)
    sheet(with_code("NE", ["CR", "PD"])).to_csv(tmp_path / "sheet.csv", index=False)
    words = ["inspect", str(tmp_path / "data.csv"), "--labels", str(tmp_path / "sheet.csv")]
    assert main(words) == 2
    assert '--recode "Gruppe:NE=" if so, or else --restore "NE"' in capsys.readouterr().err
    for flags, count in ((["--recode", "Gruppe:NE="], 42), (["--restore", "NE"], 48)):
        assert main(words + flags) == 0 and f"{count} samples, " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("code", "classes"),
    [
        ("3", "12"),
        ("3a", "12"),
        ("normal", "12"),
        ("NK", ["B", "T"]),
        ("vehicle", ["10", "20"]),
        ("VGPR", ["CR", "PR", "PD"]),
        ("Norm", ["LumA", "Basal"]),
        ("empty", ["wild type", "mutant"]),
    ],
)
def test_a_small_class_of_real_samples_stays(code, classes):
    assert len(analysed(read_dataset(csv(table()), csv(sheet(with_code(code, classes)))))) == 48


def plexes(pool, empty, logged=True, shift=0):
    """Make six plexes of eight channels, each with a pool first and an empty channel last."""
    rng = np.random.default_rng(1)
    logs = LOGS.copy()
    logs[:, ::8] = LOGS.mean(axis=1, keepdims=True) + rng.normal(0, 0.15, (60, 6))
    logs[:, 7::8] -= 6
    logs += np.repeat(rng.normal(0, shift, (60, 6)), 8, axis=1)
    labels = sheet([pool, *CLASSES[:6], empty] * 6, Ansatz=np.repeat([*"ABCDEF"], 8))
    return table({"{}": (logs if logged else 2**logs).round(3)}), labels


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("logged", "shift"), [(True, 0), (False, 0), (True, 1)])
@pytest.mark.parametrize(
    "names", [("Norm", "Empty"), ("Referenz", "leer"), ("référence", "vide"), ("GIS", "unused")]
)
def test_reference_and_empty_channels_are_left_out(names, logged, shift):
    files = plexes(*names, logged, shift)
    dataset = read_dataset(*map(csv, files))
    assert analysed(dataset) == sorted(CLASSES[:36])
    assert len(analysed(read_dataset(*map(csv, files), restore=[names[0]]))) == 42


@pytest.mark.parametrize("logged", [True, False])
@pytest.mark.parametrize("names", [("Mischprobe", "nichts"), ("смесь", "пусто")])
def test_such_channels_under_other_names_are_asked_about(names, logged):
    files = plexes(*names, logged)
    with pytest.raises(NeedsChoice) as asked:
        read_dataset(*map(csv, files))
    options = asked.value.answered(ReadOptions(), asked.value.choices[0])
    assert analysed(read_dataset(*map(csv, files), options=options)) == sorted(CLASSES[:36])


@pytest.mark.parametrize("name", ["pool", "QC", "blank", "Mischprobe", "mélange", "смесь"])
@pytest.mark.parametrize("extra", [{"Spektren": 70, "Güte": 0.9, "Länge": 400}, {"K99": 13}])
def test_pools_that_only_the_sheet_lists_are_no_loss(name, extra):
    pools = pd.DataFrame({"sample": [f"M{n}" for n in range(5)], "Gruppe": name})
    dataset = read_dataset(csv(table().assign(**extra)), csv(pd.concat([sheet(), pools])))
    assert dataset.samples == IDS


def test_a_class_under_other_ids_is_still_a_loss():
    labels = sheet(with_code("selten", ["krank", "gesund"]))
    data = table().rename(columns=dict(zip(IDS[:6], "ABCDEF", strict=False)))
    with pytest.raises(InputError, match="6 of the 6 samples that are 'selten'"):
        read_dataset(csv(data), csv(labels))


@pytest.mark.parametrize("heading", ["instrument", "Standort", "centro", "visit location"])
@pytest.mark.parametrize("added", [["a"], ["a", "a"], ["a", "b"]])
def test_a_column_that_changes_between_a_samples_rows_is_no_site(heading, added):
    main_rows = sheet(hospital=np.repeat(["north", "south"], 24))
    more = [pd.DataFrame({"sample": IDS[::2], heading: form}) for form in added]
    dataset = read_dataset(csv(table()), csv(pd.concat([main_rows, *more])))
    assert dataset.site_column == "hospital"
    assert any(found.code == "no-site" and heading in found for found in audit(dataset).findings)


def test_one_sample_that_was_run_again_leaves_the_batches():
    labels = sheet(batch=np.repeat(["one", "two"], 24))
    again = labels.iloc[:1].assign(batch="two")
    assert read_dataset(csv(table()), csv(pd.concat([labels, again]))).site_column == "batch"
