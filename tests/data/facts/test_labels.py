import pytest

from efs import run_study
from efs.data.facts.matching import match_ids
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.data.files import BY_GENE, GENES, LABELS, SAMPLES, VALUES, text, upload


def table(**notes):
    return upload(text([[*notes, *GENES], *zip(*notes.values(), *VALUES.T, strict=True)]))


def sheet(**columns):
    return upload(text([columns, *zip(*columns.values(), strict=True)]))


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs"),
    [
        (["X205B", "BM.12"], ["205B", "BM-12"], {"X205B": "205B", "BM.12": "BM-12"}),
        (["s01", "S_2"], ["S1", "S2"], {"s01": "S1", "S_2": "S2"}),
        (["a/SRR1_sorted.bam"], ["SRR1", "SRR12"], {"a/SRR1_sorted.bam": "SRR1"}),
        (["TCGA-A1-01"], ["TCGA-A1"], {"TCGA-A1-01": "TCGA-A1"}),
        (["BM.12"], ["BM-12", "BM_12"], {}),
        (["S1_a", "S1_b"], ["S1"], {}),
        (["sample10", "1-11"], ["sample1", "11-1"], {}),
        (["tumour_3"], ["3"], {}),
        (["HeLa...drug.1"], ["HeLa + drug 1", "HeLa 1"], {"HeLa...drug.1": "HeLa + drug 1"}),
        (["CD34._1"], ["CD34+_1", "CD34-_1"], {}),
        (["CD34._1", "x"], ["CD34+_1", "CD34_1"], {}),
        (["D:\\ctrl_2\\ctrl_1.raw"], ["ctrl_1", "ctrl_2"], {"D:\\ctrl_2\\ctrl_1.raw": "ctrl_1"}),
        (["non_responder_1"], ["responder_1", "non_responder_2"], {}),
        (["S1", "S2", "S3_blank"], ["S1", "S2", "S3"], {"S1": "S1", "S2": "S2"}),
    ],
)
def test_near_misses_need_a_single_partner(ours, theirs, pairs):
    assert match_ids(ours, theirs) == pairs


def test_ids_without_a_partner_are_named_on_both_sides():
    dataset = read_dataset(table(sample=SAMPLES), sheet(id=["T9", *SAMPLES[1:]], kind=LABELS))
    assert (dataset.samples, dataset.labels.tolist()) == (SAMPLES[1:], LABELS[1:])
    assert "'S1'" in dataset.warnings[0] and "'T9'" in dataset.warnings[1]


@pytest.mark.parametrize("notes", [{}, {"sample": [f"mouse_{n}" for n in range(1, 9)]}])
def test_never_joined_by_position(notes):
    with pytest.raises(InputError, match="never by position"):
        read_dataset(table(**notes), sheet(row=range(1, 9), id=list("abcdefgh"), kind=LABELS))


def test_row_numbers_lose_to_real_ids():
    numbers = {"": range(1, 9)}
    listing = sheet(**numbers, sample=[*SAMPLES[:0:-1], "typo"], kind=LABELS[::-1])
    dataset = read_dataset(table(**numbers, sample=SAMPLES), listing)
    assert (dataset.samples, dataset.labels.tolist()) == (SAMPLES[1:], LABELS[1:])


def test_sheet_that_runs_across_or_lacks_headings():
    by_gene = text([["gene", *SAMPLES], *BY_GENE])
    across = text([["id", *SAMPLES[::-1]], ["kind", *LABELS[::-1]]])
    bare = text(zip(SAMPLES[::-1], LABELS[::-1], strict=True))
    for listing in (across, bare):
        assert read_dataset(upload(by_gene), upload(listing)).labels.tolist() == LABELS


def test_sheet_of_patients_labels_all_their_samples():
    patients = sheet(patient=list("dcba"), kind=list("yyxx"))
    dataset = read_dataset(table(sample=SAMPLES, patient=list("aabbccdd")), patients)
    assert "".join(dataset.labels) == "xxxxyyyy"
    assert "".join(dataset.facts.frame["patient"]) == "aabbccdd"


def test_sheet_may_repeat_an_id_but_not_contradict_itself():
    twice = sheet(id=SAMPLES * 2, kind=LABELS * 2, lane=[1] * 8 + [2] * 8)
    assert read_dataset(table(sample=SAMPLES), twice).labels.tolist() == LABELS
    with pytest.raises(InputError, match="'S1' more than once"):
        read_dataset(table(sample=SAMPLES), sheet(id=[*SAMPLES, "S1"], kind=[*LABELS, "well"]))


def test_label_comes_from_the_sheet_unless_only_the_data_names_one():
    data = {"sample": SAMPLES, "diagnosis": LABELS}
    assert read_dataset(table(**data), sheet(id=SAMPLES, sex="mf" * 4)).label_name == "diagnosis"
    assert read_dataset(table(**data), sheet(id=SAMPLES, group="xy" * 4)).label_name == "group"


def test_na_is_missing_unless_it_is_the_second_class():
    dataset = read_dataset(table(label=["a", "a", "b", "b", "NA", "NA", "", "a"]))
    assert "".join(dataset.labels) == "aabba"
    assert "3 samples with no class" in dataset.warnings[0]
    dataset = read_dataset(table(label=["EU", "NA"] * 4))
    assert set(dataset.labels) == {"EU", "NA"}
    assert "'NA'" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ({"sample": SAMPLES}, "no classes. Name the label"),
        ({"class": ["a"] * 8}, "one class.*'class' is 'a'"),
        ({"class": ["a"] * 7 + ["b"]}, "two samples each.*'b' has 1"),
        ({"class": VALUES[:, 0]}, "continuous"),
        ({"outcome": VALUES[:, 0]}, "continuous"),
        ({"sex": "mf" * 4, "smoker": "yynn" * 2}, "--label: 'sex' or 'smoker'"),
        ({"diagnosis": ["a"] * 8, "sex": "mf" * 4}, "--label: 'sex'"),
    ],
)
def test_without_usable_classes(notes, cause):
    with pytest.raises(InputError, match=cause):
        run_study(read_dataset(table(**notes)))


def test_named_label():
    notes = {"class": LABELS, "Relapse": ["0.0", "1"] * 4}
    dataset = read_dataset(table(**notes), label="relapse")
    assert (dataset.label_name, dataset.features) == ("Relapse", GENES)
    assert "".join(dataset.labels) == "01" * 4
    with pytest.raises(NeedsChoice, match=r"no column or row 'stage'.*'class' or 'Relapse'"):
        read_dataset(table(**notes), label="stage")


def test_classes_are_merged_and_dropped():
    options = ReadOptions(classes={"a": "early", "b": "early", "d": None})
    dataset = read_dataset(table(sample=SAMPLES, stage="abcdabcd"), options=options)
    assert dataset.labels.tolist() == ["early", "early", "c"] * 2
    assert dataset.samples == ["S1", "S2", "S3", "S5", "S6", "S7"]
    assert dataset.classes_as_read == dict.fromkeys("abcd", 2)
    with pytest.raises(InputError, match="one class"):
        read_dataset(table(stage="aabb" * 2), options=ReadOptions(classes={"a": None}))
