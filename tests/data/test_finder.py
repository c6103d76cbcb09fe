"""What a table's names are, and finding its features by any of them."""

import numpy as np
import pandas as pd
import pytest

from efs.biology.genes import species_of
from efs.data.candidates import features_named, match_file
from efs.data.dataset import Dataset
from efs.data.finder import Finder
from efs.errors import InputError


def table(features, symbols=None):
    notes = pd.DataFrame({"symbol": symbols} if symbols else {})
    return Dataset(np.zeros((1, len(features))), ["s"], features, feature_annotations=notes)


PROBES = table(
    ["210761_s_at", "205225_at", "205767_at", "p4", "p5", "p6", "p7", "citric acid", "2,3-BPG"],
    ["GRB7", "ESR1", "EREG", "TP53BP1", "TP53", "TP53", "GPI", "", ""],
)
AMINO_ACIDS = ["Ala", "Arg", "Asn", "Gly", "His", "Met", "Pro", "Ser", "Tyr", "Val"]


@pytest.mark.parametrize(
    ("names", "species"),
    [
        (["TP53", "HER2", "SEPT9", "LOC123"], "human"),
        (["tp53", "esr1", "erbb2"], "human"),
        (["Trp53", "Gpi1", "Mup1", "Ldha"], "mouse"),
        (["Tp53", "Gpi", "RT1-Ba", "Ldha"], "rat"),
        (["ENSMUSG00000059552.3", "ENSMUSG00000036427"], "mouse"),
        (["ENSRNOG00000034290"], "rat"),
        (["ENSDARG00000035559"], "none"),
        (AMINO_ACIDS, "none"),
        ([name.upper() for name in AMINO_ACIDS], "none"),
        (["ATP", "ADP", "AMP", "NAD", "SAM", "PEP", "MET", "G6P"], "none"),
        ([f"F{number}" for number in range(1, 13)], "none"),
    ],
)
def test_the_species_is_judged_from_all_names(names, species):
    assert species_of(names) == species


@pytest.mark.parametrize(
    ("text", "found", "absent"),
    [
        ("tp53", [4, 5, 3], []),
        ("(", [], ["("]),
        ("TP53, p4\tnope", [3, 4, 5], ["nope"]),
        ("TP53 pathway\nCitric_acid", [7], ["TP53 pathway"]),
        ("citric acid\r\n2,3-BPG\nno such\n", [7, 8], ["no such"]),
        ("2,3-BPG,citric acid", [7, 8], []),
        ("ENSG00000091831,ENSG00000141738.4,ENSG00000000003", [0, 1], ["ENSG00000000003"]),
        ("ENSG00000091831 ENSG00000141738", [0, 1], []),
        ("ESR1;GRB7; nope", [0, 1], ["nope"]),
        ("no; nor,this", [], ["no", "nor", "this"]),
        ("GRB7 (210761_s_at)", [0], []),
        ("GRB7 (210761_s_at) TP53 (p5)", [0, 4], []),
        ("Gpi1, Trp53, Mup1", [4, 5, 6], ["Mup1"]),
    ],
)
def test_every_name_is_found_or_listed(text, found, absent):
    columns, matches = Finder(PROBES).search(text, np.arange(9))
    assert (columns.tolist(), matches.absent) == (found, absent)


def test_an_ambiguous_name_offers_its_genes():
    matches = Finder(PROBES).match(["ER", "GRB7"])
    assert (matches.columns, matches.ambiguous) == ([0], {"ER": ["EREG", "ESR1"]})


def test_aliases_apply_only_within_the_species():
    mouse = Finder(table(["Gpi1", "Mup1", "Trp53", "Ccl21a", "Ccl21b"]))
    matches = mouse.match(["PIGQ", "SLC25A19", "TP53", "CCL21"])
    assert (matches.found, matches.absent) == ({"TP53": [2]}, ["PIGQ", "SLC25A19"])
    assert matches.renamings == "Taken: 'TP53' as 'Trp53'."
    assert matches.ambiguous == {"CCL21": ["Ccl21a", "Ccl21b"]}
    assert Finder(table(AMINO_ACIDS)).match(["ENSG00000105976"]).absent  # the gene MET


def test_a_pin_is_one_feature_by_any_name():
    assert features_named(PROBES, ["p7", "grb7"], "pin") == ("p7", "210761_s_at")
    assert features_named(PROBES, ["TP53"], "exclude") == ("p5", "p6")
    values = np.array([[5.0, 1], [5, 2], [5.1, 3]])
    notes = pd.DataFrame({"symbol": ["TP53"] * 2})
    two = Dataset(values, ["a", "b", "c"], ["p5", "p6"], feature_annotations=notes)
    assert features_named(two, ["TP53"], "pin") == ("p6",)
    for name, way_out in {"ER": "'EREG' or 'ESR1'", "no": "'no'"}.items():
        with pytest.raises(InputError, match=way_out):
            features_named(PROBES, [name], "pin")


@pytest.mark.parametrize(
    "text", ["gene\nESR1\nGRB7\nNOPE\n", "ESR1; GRB7; NOPE", "ESR1 GRB7 NOPE", "NOPE,ESR1\nGRB7"]
)
def test_a_file_of_candidates_lists_what_it_missed(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    matches = match_file(tmp_path / "list.txt", PROBES)
    assert (matches.columns, matches.absent) == ([0, 1], ["NOPE"])
