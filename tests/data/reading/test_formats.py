import bz2
import gzip
import os
import pickle
import random
import signal
import zipfile
from contextlib import suppress
from unittest.mock import Mock

import h5py
import numpy as np
import pytest
import scipy.io
from loky import BrokenProcessPool, ProcessPoolExecutor

from efs.cli import main
from efs.data.audit import audit
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.reading import limits
from efs.data.reading.formats import isolation
from efs.errors import InputError
from tests.data import files
from tests.data.files import BY_GENE, FORMATS, GENES, LABELS, SAMPLES, VALUES, text, upload, written

SHEET = text([["id", "kind"], *list(zip(SAMPLES, LABELS, strict=True))[::-1]])


def assert_is_the_table(dataset, values=VALUES):
    assert (dataset.samples, dataset.features, dataset.labels.tolist()) == (SAMPLES, GENES, LABELS)
    np.testing.assert_allclose(dataset.values, values, rtol=1e-6)
    assert dataset.values.dtype == np.float32 and dataset.values.flags.c_contiguous


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FORMATS)
def test_format_is_told_by_content(name, pack, in_process):
    dataset = read_dataset(upload(pack(upload(FORMATS[name]()).getvalue()), "misleading.pdf"))
    assert_is_the_table(dataset)
    assert not dataset.warnings


@pytest.mark.parametrize("codes", ["0 1 1 0 1 0 0 1", " ".join(LABELS), "a b b a b a a b"])
def test_gct_with_cls(codes):
    rows = [[gene, f"about {gene}", *values] for gene, *values in BY_GENE]
    gct = text([["#1.2"], [5, 8], ["Name", "Description", *SAMPLES], *rows])
    dataset = read_dataset(upload(gct), upload(f"8 2 1\n# ill well\n{codes}\n"))
    assert_is_the_table(dataset)
    assert dataset.descriptions[0] == "about ACTB"
    with pytest.raises(InputError, match="labels 2 samples, but the data file has 8"):
        read_dataset(upload(gct), upload("2 2 1\n# ill well\n0 1\n"))


def test_cls_that_starts_with_one_is_reported():
    dataset = read_dataset(upload(files.gct13()), upload("8 2 1\n# well ill\n1 0 0 1 0 1 1 0\n"))
    assert dataset.labels.tolist() == LABELS
    assert "swapped" in dataset.warnings[0]


def test_maxquant_takes_lfq_and_zero_is_missing():
    values = VALUES * 1e6
    values[0, 0] = 0
    header = ["Protein IDs", "Gene names", "Intensity", "Reverse"]
    header += [f"{kind} {sample}" for kind in ("Intensity", "LFQ intensity") for sample in SAMPLES]
    rows = [[g, g.lower(), 1, "", *2 * v, *v] for g, v in zip(GENES, values.T, strict=True)]
    table = text([header, *rows, ["REV__X", "", 1, "+", *[5] * 16]])
    dataset = read_dataset(upload(table), upload(SHEET))
    values[0, 0] = np.nan
    assert_is_the_table(dataset, values)
    assert (dataset.recipe.kind, dataset.descriptions[0]) == ("log", "actb")
    raw = read_dataset(upload(table), upload(SHEET), options=ReadOptions(worksheet="Intensity"))
    assert_is_the_table(raw, 2 * values)


def test_count_tables_lose_their_bookkeeping():
    counts = (VALUES * 100).round().astype(int)
    rows = [[gene, *values] for gene, values in zip(GENES, counts.T, strict=True)]
    counters = [[name, *[999] * 8] for name in ("__no_feature", "__ambiguous", "__not_aligned")]
    htseq = text([["", *SAMPLES], *rows, *counters])
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
    header += [f"out/{sample}.sorted.bam" for sample in SAMPLES]
    subread = text([["# Program"], header, *([g, 1, 10, 99, "+", 90, *v] for g, *v in rows)])
    for table in (htseq, subread):
        dataset = read_dataset(upload(table), upload(SHEET))
        assert_is_the_table(dataset, counts)
        assert dataset.recipe.kind == "counts"


def test_geo_file_without_values_serves_as_a_sheet():
    empty = files.geo().replace(text(BY_GENE), "")
    with pytest.raises(InputError, match="supplementary"):
        read_dataset(upload(empty))
    titled = text([["gene", *(f"liver_{sample}" for sample in SAMPLES)], *BY_GENE])
    assert read_dataset(upload(titled), upload(empty)).labels.tolist() == LABELS


def test_matlab_targets_with_one_row_a_class(in_process):
    variables = {"inputs": VALUES.T, "targets": np.equal.outer(["ill", "well"], LABELS) * 1.0}
    dataset = read_dataset(upload(written(lambda file: scipy.io.savemat(file, variables))))
    assert dataset.labels.tolist() == [{"ill": "1", "well": "2"}[label] for label in LABELS]
    np.testing.assert_allclose(dataset.values, VALUES, rtol=1e-6)


def test_other_layer_or_worksheet(in_process):
    doubled = read_dataset(upload(files.anndata()), options=ReadOptions(worksheet="doubled"))
    assert_is_the_table(doubled, 2 * VALUES)
    book = files.workbook(First=files.tidy_rows(), Second=files.tidy_rows()[:7])
    assert "'Second'" in read_dataset(upload(book)).warnings[0]
    assert len(read_dataset(upload(book), options=ReadOptions(worksheet="Second")).samples) == 6
    with pytest.raises(NeedsChoice, match="--worksheet: 'First' or 'Second'"):
        read_dataset(upload(book), options=ReadOptions(worksheet="Third"))


def test_hdf5_link_to_another_file_is_not_followed(tmp_path, in_process):
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["X"] = VALUES
    linking = upload(files.anndata())
    with h5py.File(linking, "r+") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "X")
    with pytest.raises(InputError, match="other files"):
        read_dataset(linking)


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("table.csv", "a,b")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (pickle.dumps([1]), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (b"<!DOCTYPE html>", "web page"),
        (written(zipped), "ZIP"),
        (random.Random(0).randbytes(3000), "not a table"),
        (gzip.compress(FORMATS["csv"]().encode())[:-20], "cut short"),
        (FORMATS["csv"]()[:-12], "cut short"),
        (files.geo()[:-40], "cut short"),
        (files.gct13().rsplit("MYC")[0], "announces 5 features"),
        (FORMATS["csv"]().replace("S3,", '"S3,'), "Row 4 opens a quotation"),
        (FORMATS["csv"]().replace("S3,", "S3,repeat,"), "Row 4 has more cells"),
        ("sample,class,ACTB\n", "No table of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusal_names_the_file_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^mine.csv: .*{cause}"):
        read_dataset(upload(content, "mine.csv"))


@pytest.mark.parametrize("name", [n for n in FORMATS if not n.startswith(("anndata", "matlab"))])
def test_mangled_file_is_read_or_gets_a_message(name):
    sound, rng, refused = upload(FORMATS[name]()).getvalue(), random.Random(0), 8
    for _ in range(8):
        at = rng.randrange(len(sound))
        filler = rng.choice([b"", b"\n", b'"', b"\t", rng.randbytes(5)])
        rest = rng.choice([b"", sound[at + rng.randrange(20) :]])
        with suppress(InputError):
            audit(read_dataset(upload(sound[:at] + filler + rest)))
            refused -= 1
    assert refused


@pytest.mark.parametrize("name", ["xlsx", "parquet"])
def test_running_out_of_memory_is_not_called_damage(name, monkeypatch, tmp_path, capsys):
    (file := tmp_path / "data").write_bytes(FORMATS[name]())
    monkeypatch.setattr("zipfile.ZipFile.infolist", Mock(side_effect=MemoryError))
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.read", Mock(side_effect=MemoryError))
    assert main(["inspect", str(file)]) == 2
    assert "not enough memory" in capsys.readouterr().err


def be_killed(opened, options):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows kills no process for its memory")
def test_a_reader_that_the_system_kills_has_run_out_of_memory(monkeypatch):
    monkeypatch.setattr("efs.data.reading.formats.anndata._read", be_killed)
    with pytest.raises(MemoryError):
        read_dataset(upload(files.anndata()))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Aβ42", "utf-8"),
        ("ΔCt", "utf-16-le"),
        ("µg/ml", "cp1252"),
        ("niño", "cp1252"),
        ("décédé", "cp1252"),
        ("DÉCÉDÉ", "cp1252"),
        ("hyvää", "cp1252"),
        ("Белок", "utf-8"),
    ],
)
def test_a_lone_foreign_name_keeps_its_spelling(name, encoding):
    content = FORMATS["csv"]().replace("MYC", name).encode(encoding)
    assert name in read_dataset(upload(content)).features


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2_at_any_level(level):
    assert_is_the_table(read_dataset(upload(bz2.compress(FORMATS["csv"]().encode(), level))))


def spin(opened, options):
    while True:
        pass


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="there the worker stops spinning, but may not end")
def test_a_reader_that_spins_ends_itself_if_nobody_else_does():
    with ProcessPoolExecutor(1) as pool, pytest.raises(BrokenProcessPool):
        pool.submit(isolation._read, spin, b"a,b", ReadOptions(), "AnnData", 0.1).result()


@pytest.mark.slow
def test_library_that_crashes_or_spins_does_no_harm(monkeypatch):
    assert_is_the_table(read_dataset(upload(files.matlab())))
    # No such type of number exists, and scipy looks it up unchecked.
    broken = bytearray(written(lambda file: scipy.io.savemat(file, {"X": VALUES})))
    broken[176] = 200
    with pytest.raises(InputError, match="MATLAB file is damaged"):
        read_dataset(upload(bytes(broken)))
    monkeypatch.setattr(isolation, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("efs.data.reading.formats.anndata._read", spin)
    with pytest.raises(InputError, match="AnnData file is damaged"):
        read_dataset(upload(files.anndata()))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_LINES", "MAX_SAMPLES"])
def test_limits(limit, pack, monkeypatch):
    content = pack(("sample,class,a,b\n" + "s,x,1,2\ns,y,2,1\n" * 1000).encode())
    monkeypatch.setattr(limits, limit, 1500)
    with pytest.raises(InputError, match="limit"):
        read_dataset(upload(content))


def test_a_file_name_in_another_encoding_can_be_written_out():
    assert read_dataset(upload(FORMATS["csv"](), "ni\udcf1o.csv")).name == "ni?o.csv"


def test_progress_rises_and_can_cancel():
    shares = []
    read_dataset(upload(FORMATS["csv"]()), progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1

    def cancel(share):
        raise TimeoutError

    for name in ("csv", "xlsx", "parquet", "anndata"):
        with pytest.raises(TimeoutError):
            read_dataset(upload(FORMATS[name]()), progress=cancel)


def test_utf8_in_several_scripts_keeps_its_spelling():
    content = FORMATS["csv"]().replace("MYC", name := "IL-1β崇焊秤抵Köln").encode()
    assert name in read_dataset(upload(content)).features
