"""A published list is read with its weights, however it is written."""

import io

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset, read_signature
from efs.data.signatures import Signature, locate
from efs.errors import InputError
from tests import SHARED

GENES = ["ESR1", "PGR", "MKI67", "MKI67", "AURKA", "ACTB"]
PUBLISHED = SHARED / "signatures"
THREE = ("ESR1", "MKI67", "GRB7")


@pytest.fixture(scope="module")
def dataset():
    ids = pd.Index([f"s{i}" for i in range(12)], name="sample")
    probes = [f"{k}0_at" for k in range(1, 7)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 6)), ids, probes)
    symbols = pd.DataFrame({"probe": probes, "symbol": GENES}).to_csv(index=False)
    data = table.assign(label=["a", "b"] * 6).to_csv()
    return read_dataset(io.BytesIO(data.encode()), symbols=io.BytesIO(symbols.encode()))


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("ESR1\nMKI67\nGRB7", ()),
        ("ESR1, MKI67, GRB7", ()),
        ("ESR1 MKI67 GRB7", ()),
        ("gene,entrez\nESR1,2099\nMKI67,4288\nGRB7,2886", ()),
        ("gene,p\nESR1,0.01\nMKI67,0.02\nGRB7,0.5", ()),
        ("ESR1 -0.5\nMKI67 2\nGRB7 1", (-0.5, 2, 1)),
        ("ESR1 down\nMKI67 up\nGRB7 Up", (-1, 1, 1)),
        ("ESR1\t-\nMKI67\t+\nGRB7\t+", (-1, 1, 1)),
        ("Gen;Gewicht\nESR1;−0,5\nMKI67;2\nGRB7;1", (-0.5, 2, 1)),
        ("symbol,b,weight\rESR1,-3,-0.5\rMKI67,4,2\rGRB7,1,NA", (-0.5, 2, None)),
        ("gene,weight\nESR1,0.5\nMKI67,2\nGRB7,-", (0.5, 2, None)),
        ("Table S1,\ngene,coefficient\nESR1,0.5\nMKI67,2\nGRB7,1", (0.5, 2, 1)),
        ("gene,weight,direction\nESR1,0.5,down\nMKI67,2,up\nGRB7,1,up", (-0.5, 2, 1)),
        ("gene,HR\nESR1,0.5\nMKI67,2\nGRB7,4", tuple(np.log([0.5, 2, 4]))),
        ("ESR1,MKI67,GRB7\n-0.5,2,1", (-0.5, 2, 1)),
    ],
)
def test_names_and_weights_are_read(dataset, text, weights):
    signature = read_signature(io.BytesIO(text.encode()), dataset)
    assert signature.markers == THREE
    assert signature.weights == pytest.approx(weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("GRB7\nBAG1", "names none of the features"),
        ("gene,weight\nESR1,0.5\nMKI67,big", "'big' is no weight"),
        ("gene,a,b\nESR1,-1.5,2\nMKI67,2,-3", "Head the right one 'weight'"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(dataset, text, cause):
    with pytest.raises(InputError, match=cause):
        read_signature(io.BytesIO(text.encode()), dataset)


def test_a_gene_counts_once_by_its_most_variable_probe(dataset):
    names = "30_at", "MKI67", "STK15", "PGR", "GRB7", "ACTB"
    signature = Signature("list", names, (1, 3, -1, 1, 1, None))
    found = locate(signature, dataset, {0: 1, 2: 1, 3: 2, 4: 1, 5: 1})
    assert dict(zip(found.columns, found.weights, strict=True)) == {3: 2, 4: -1}
    assert (found.absent, found.unusable, signature.unweighted) == (("GRB7",), ("PGR",), ("ACTB",))


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="needs other labs' files")
def test_a_published_table_is_read_by_its_symbols(dataset):
    oncotype = read_signature(PUBLISHED / "oncotype.csv", dataset)
    assert (len(oncotype.weighted), len(oncotype.unweighted)) == (16, 5)
    assert oncotype.weighted["PGR"] == -0.102
    grades = read_signature(PUBLISHED / "ggi.csv", dataset)
    assert (len(grades.markers), grades.weights) == (128, ())
