"""Gene names and gene sets."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from efs import load_study, read_dataset, run_study
from efs.biology.genes import ANNOTATION, approved, record_url, species_of
from efs.biology.sets import parse_gmt, shipped_sets
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.audit import audit
from efs.errors import InputError
from efs.explore.statistics import feature_statistics
from efs.study.fitting.cohort import Cohort
from efs.study.markers.pathways import pathways_of, read_gene_sets


def expression(genes, raised=(), seed=0, n=40):
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(8, 1, (n, len(genes)))
    X += np.outer(y, np.isin(genes, raised)) * (3 if len(raised) < 5 else 0.6)
    table = pd.DataFrame(X.round(3), [f"s{seed}-{i}" for i in range(n)], genes)
    table.insert(0, "class", np.array(["control", "case"])[y])
    return table.to_csv(index_label="sample").encode()


@pytest.mark.parametrize(
    "ids",
    [
        ["ENSG00000141510.17", "ENSG00000091831", "ENSG00000141736"],
        ["P04637", "sp|P03372|ESR1_HUMAN", "P04626-2"],
    ],
)
def test_ids_get_their_symbols(ids):
    assert read_dataset(io.BytesIO(expression(ids))).symbols == ["TP53", "ESR1", "ERBB2"]


def test_a_cohort_is_matched_by_previous_symbols_and_aliases():
    ours = ["ERBB2", "SEPTIN9", "TP53", "ESR1"]
    theirs = ["TP53", "HER2", "ESR1", "SEPT9"]
    data = read_dataset(io.BytesIO(expression(ours, ours[:2])))
    study = run_study(data, methods=[], repeats=1, size=2)
    found = study.validate(read_dataset(io.BytesIO(expression(theirs, ["HER2", "SEPT9"], 1))))
    assert {m.name: m.found_as for m in found.markers} == {"ERBB2": "HER2", "SEPTIN9": "SEPT9"}


def test_a_panel_is_validated_in_another_species_and_a_doubt_is_asked(tmp_path, capsys):
    def validate(*flags):
        code = main(["validate", str(tmp_path / "study.zip"), str(tmp_path / "new.csv"), *flags])
        return code, "".join(capsys.readouterr())

    mouse = ["Gpi1", "Ccl21a", "Ccl21b", "Trp53", "Ldha"]
    human = ["PIGQ", "GPI", "CCL21", "TP53", "LDHA"]
    study = run_study(
        read_dataset(io.BytesIO(expression(mouse, mouse[:2]))), methods=[], repeats=1, size=2
    )
    found = study.validate(read_dataset(io.BytesIO(expression(human, human[1:3], 1))))
    assert {m.name: m.found_as for m in found.markers} == {"Gpi1": "GPI", "Ccl21a": "CCL21"}

    study = run_study(
        read_dataset(io.BytesIO(expression(human, human[1:3]))), methods=[], repeats=1, size=2
    )
    (tmp_path / "study.zip").write_bytes(study_bytes(study, for_people=False))
    assert load_study(tmp_path / "study.zip").source.options.species == "human"
    (tmp_path / "new.csv").write_bytes(expression(mouse, mouse[:2], 1))
    code, said = validate()
    assert code == 2 and "--match CCL21=Ccl21a or --match CCL21=Ccl21b" in said
    code, said = validate("--match", "CCL21=Ccl21a")
    assert code == 0 and "'GPI' as 'Gpi1'" in said and "'CCL21' as 'Ccl21a'" in said


def test_a_link_never_carries_the_users_text():
    assert record_url("probe 7", "TP53", "human").endswith("HGNC:11998")
    assert record_url("patient Smith", "", "human") == approved("patient Smith", "human") == ""


@pytest.mark.slow
def test_the_names_are_not_loaded_for_a_table_without_genes(tmp_path):
    (tmp_path / "t.csv").write_bytes(expression([f"m/z {i}" for i in range(30)]))
    script = (
        "import sys, efs; from efs.biology.genes import _table; "
        "efs.read_dataset(sys.argv[1]).genes; sys.exit(_table.cache_info().currsize)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.csv"], check=True)


def test_a_raised_set_is_found_and_none_in_noise(tmp_path, capsys):
    def pathways(raised, *flags):
        (tmp_path / "t.csv").write_bytes(expression(genes, raised))
        assert main(["pathways", str(tmp_path / "t.csv"), *map(str, flags)]) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    sets = shipped_sets()[:12]
    genes = sorted({gene for each in sets for gene in each.members})
    table = pathways(sets[3].members)
    assert list(table) == ["set", "name", "size", "direction", "p", "q"]
    assert table.iloc[0][["set", "direction"]].tolist() == [sets[3].id, "up"]
    assert table["q"][0] < 0.001 < 0.05 < pathways([])["q"].min()

    (tmp_path / "own.gmt").write_text("\t".join(["mine", "na", *genes[:20]]))
    assert pathways(genes[:20], "--gene-sets", tmp_path / "own.gmt")["set"].tolist() == ["mine"]


def statistics(content, **reading):
    data = read_dataset(io.BytesIO(content), **reading)
    return feature_statistics(data, Cohort.of(data, audit(data)))


@pytest.mark.parametrize("species", ["mouse", "rat"])
def test_a_rodents_ensembl_ids_lead_to_symbols_records_and_pathways(species):
    sets = shipped_sets()[:6]
    pairs = pd.read_csv(ANNOTATION / "orthologues.tsv.gz", sep="\t", dtype=str).dropna()
    pairs = pairs[pairs["species"] == species].drop_duplicates("ensembl", keep=False)
    pairs = pairs[pairs["human_symbol"].isin({gene for each in sets for gene in each.members})]
    raised = pairs["ensembl"][pairs["human_symbol"].isin(sets[3].members)].tolist()
    found = statistics(expression(pairs["ensembl"].tolist(), raised))
    data = found.dataset
    assert (data.species, data.symbols) == (species, pairs["symbol"].tolist())
    url = record_url(data.features[0], data.symbols[0], species)
    assert url == f"https://www.ncbi.nlm.nih.gov/gene/{pairs['entrez'].iloc[0]}"
    pathways = pathways_of(found, sets)
    assert pathways.table.iloc[0][["set", "size"]].tolist() == [sets[3].id, len(raised)]
    assert f"{species} orthologues" in pathways.coverage


def test_a_metabolite_is_no_gene_unless_the_user_says_so():
    content = expression(["ALA", "GLY", "MET", "SER", "PRO", "VAL", "LEU"])
    found = statistics(content)
    assert found.dataset.species == "none" and not any(found.dataset.genes)
    with pytest.raises(InputError, match="not known as genes"):
        pathways_of(found, shipped_sets())
    assert statistics(content, species="human").dataset.genes[2] == "MET"


def test_sets_keep_their_names_and_small_ones_are_counted():
    genes = [f"g{i}" for i in range(20)]
    lines = [
        ["FIRST", "custom", *genes[:5]],
        ["SET002", "custom", *genes[5:10]],
        ["MINE", "from my thesis", *genes[2:8]],
        ["GO:0006915", "apoptosis", *genes[10:15]],
        ["TINY", "", *genes[:4], "absent"],
    ]
    sets = parse_gmt("\n".join(map("\t".join, lines)).encode())
    pathways = pathways_of(statistics(expression(genes)), sets)
    first = {name: pathways.members[k][0] for k, name in pathways.table["name"].items()}
    assert first == {"FIRST": 0, "SET002": 5, "MINE": 2, "apoptosis": 10}
    assert pathways.coverage == "Not tested: 1 set with fewer than 5 measured genes."


@pytest.mark.parametrize(("unit", "times"), [(b"a" * 100, 600_000), (b"a\tb\tc\n", 60_000)])
def test_a_huge_gmt_is_refused(unit, times):
    with pytest.raises(InputError, match="may hold 50 MB"):
        read_gene_sets(io.BytesIO(gzip.compress(unit * times, 1)))


def test_two_genes_among_numbered_columns_make_no_species():
    assert species_of(["TP53", *(f"g{k}" for k in range(60)), "XIST"]) == "none"
    assert species_of(["TP53", "C3", "F2", "F5", "XIST"]) == "human"
