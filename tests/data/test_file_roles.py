"""Files that are dropped in any order are told apart by their content."""

import io

import pytest

from efs.data.examples import EXAMPLES
from efs.data.file_roles import guess_role, roles_between
from efs.data.load import read_dataset

PROSE = [
    "We thawed the second box on Monday, and two of the tubes had cracked.",
    "Nobody had written down who moved them, so we asked around the lab.",
]


def lines(heading, row, count=30):
    return io.BytesIO("\n".join([heading, *map(row, range(count))]).encode())


@pytest.mark.parametrize("key", ["leukemia", "breast_vdx", "alzheimer"])
def test_the_examples_files(key):
    files = EXAMPLES[key].files
    assert [guess_role(file).role for file in files.values()] == list(files)


@pytest.mark.parametrize(
    ("heading", "row", "role"),
    [
        ("sample,group", lambda i: f"S{i},{'ab'[i % 2]}", "labels"),
        ("id,time,event,age", lambda i: f"S{i},{i * 37 % 900},{i % 2},{40 + i}", "labels"),
        ("Probe,Kategorie,Alter", lambda i: f"S{i},{'ab'[i % 2]},{40 + i * 7 % 30}", "labels"),
        ("Probe,Gruppe,Entnahme", lambda i: f"S{i},{'ab'[i % 2]},Box {i}", "labels"),
        ("probe,symbol,entrez", lambda i: f"{i}_at,G{i},{1000 + 7 * i}", "symbols"),
        ("sample,class,A,B,C", lambda i: f"S{i},{'ab'[i % 2]},{i / 7},{i / 3},{i / 9}", "data"),
        ("gene,S1,S2,S3,S4", lambda i: f"G{i},{i},{2 * i},{i % 3},{i * i}", "data"),
    ],
)
def test_small_files(heading, row, role):
    assert guess_role(lines(heading, row)).role == role


@pytest.mark.parametrize("fraction", ["", ".5"])
def test_a_count_table_asks_for_its_sheet_and_offers_no_gene(fraction):
    def row(i):
        return f"G{i}," + ",".join(f"{(i + j) % 2}{fraction if i == 3 else ''}" for j in range(8))

    with pytest.raises(ValueError, match="Add a sample sheet"):
        read_dataset(lines("gene," + ",".join(f"S{j}" for j in range(8)), row), needs_outcome=True)


@pytest.mark.parametrize("codes", [("Dead", "Tanos"), ("Xyz", "Alive"), ("Xyz", "Abc")])
def test_a_vital_status_in_unknown_words_is_never_two_classes_unasked(codes):
    def row(i):
        return f"S{i},{10 + i * 397 % 3000},{codes[i % 2]},{i / 7},{i / 3 % 2},{i / 9 % 1}"

    with pytest.raises(ValueError, match="survival or classes"):
        read_dataset(lines("sample,os_days,vital_status,A,B,C", row))


@pytest.mark.parametrize("facts", ["Age,RIN", "Alter,Gewicht", "x,y,z"])
@pytest.mark.parametrize("genes", [5, 300])
@pytest.mark.parametrize("order", [1, -1])
def test_a_sheet_with_numbers_is_the_sheet_of_the_table_beside_it(facts, genes, order):
    def numbers(i, count):
        return ",".join(f"{20 + (i + 3) * (j + 7) % 97 / 7:.2f}" for j in range(count))

    width = len(facts.split(","))
    sheet = lines(f"sample,group,{facts}", lambda i: f"S{i},{'ab'[i % 2]},{numbers(i, width)}")
    heading = "sample," + ",".join(f"G{j}" for j in range(genes))
    table = lines(heading, lambda i: f"S{i},{numbers(i, genes)}")
    guesses = [guess_role(file) for file in [sheet, table][::order]]
    assert roles_between(guesses) == ["labels", "data"][::order]


@pytest.mark.parametrize(
    ("heading", "row", "said"),
    [
        ("@r0\nACGT\n+\nIIII", lambda i: f"@r{i}\nACGT\n+\nIIII", "sequences"),
        ("gene,log2FoldChange,stat,padj", lambda i: f"G{i},{i / 9 - 1},{i},{i / 31}", "results"),
        ("ID,logFC,t,P.Value", lambda i: f"G{i},{i / 9 - 1},{i},{i / 31}", "results"),
    ],
)
def test_a_file_that_is_neither_table_nor_sheet_is_told_so(heading, row, said):
    guess = guess_role(lines(heading, row))
    assert guess.role is None and said in guess.note


def test_prose_is_no_sheet():
    guess = guess_role(lines("Notes from the freezer, third shelf", lambda i: PROSE[i % 2], 8))
    assert guess.role is None and "sentences" in guess.note


@pytest.mark.parametrize("heading", ["hiv_status", "ER status", "age group"])
def test_a_patients_attribute_beside_survival_is_not_the_outcome_unasked(heading):
    def row(i):
        facts = f"S{i},{3 + i * 7.3 % 80:.1f},{int(i % 3 > 0)},{('absent', 'found')[i < positive]}"
        return ",".join([facts, *(f"{(i + 3) * (j + 7) % 97 / 7:.2f}" for j in range(8))])

    def read(heading, **options):
        headings = f"sample,OS_MONTHS,OS_STATUS,{heading}," + ",".join(f"P{j}" for j in range(8))
        return read_dataset(lines(headings, row), **options)

    positive = 15
    with pytest.raises(ValueError, match="could be survival"):
        read(heading)
    assert read(heading, time="OS_MONTHS", event="OS_STATUS").design.outcome.kind == "survival"
    assert read(heading, label=heading).label_name == heading
    assert read("diagnosis").label_name == "diagnosis"
    positive = 2
    assert read(heading).design.outcome.kind == "survival"
