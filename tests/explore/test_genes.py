"""Gene names and gene sets."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset, run_study
from efs.biology.genes import approved, record_url
from efs.biology.sets import shipped_sets
from efs.cli import main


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


def test_a_link_never_carries_the_users_text():
    assert record_url("probe 7", "TP53", "human").endswith("HGNC:11998")
    assert record_url("patient Smith", "", "human") == approved("patient Smith", "human") == ""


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
