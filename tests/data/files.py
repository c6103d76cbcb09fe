"""One small table, written in every format."""

import io

import h5py
import numpy as np
import openpyxl
import pandas as pd
import scipy.io
from scipy import sparse

from efs.data.asking import without_outcome
from efs.data.facts.arranging import Expected
from efs.data.load import read_samples
from efs.data.options import ReadOptions

SAMPLES = [f"S{number}" for number in range(1, 9)]
GENES = ["ACTB", "CD19", "CD33", "LYZ", "MYC"]
LABELS = ["ill", "well", "well", "ill", "well", "ill", "ill", "well"]
VALUES = np.random.default_rng(0).uniform(1, 12, (8, 5)).round(2)
TIDY = pd.DataFrame({"sample": SAMPLES, "class": LABELS} | dict(zip(GENES, VALUES.T, strict=True)))
BY_GENE = [[gene, *values] for gene, values in zip(GENES, VALUES.T.tolist(), strict=True)]


def upload(content, name="data.txt"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def text(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def tidy_rows():
    return [list(TIDY.columns), *TIDY.to_numpy().tolist()]


def geo():
    # The first sample lacks its age, so its class stands a line higher.
    first = [f"state: {LABELS[0]}", *["age: 50"] * 7]
    second = ["", *(f"state: {label}" for label in LABELS[1:])]
    return text(
        [
            ["!Series_title", '"A study"'],
            [],
            ["!Sample_title", *(f'"liver {sample}"' for sample in SAMPLES)],
            ["!Sample_geo_accession", *SAMPLES],
            ["!Sample_characteristics_ch1", *first],
            ["!Sample_characteristics_ch1", *second],
            ["!series_matrix_table_begin"],
            ['"ID_REF"', *SAMPLES],
            *BY_GENE,
            ["!series_matrix_table_end"],
        ]
    )


def gct13():
    rows = [[gene, 100 + at, *values] for at, (gene, *values) in enumerate(BY_GENE)]
    notes = [["kind", "na", *LABELS], ["dose", "na", *range(8)]]
    return text([["#1.3"], [5, 8, 1, 2], ["id", "size", *SAMPLES], *notes, *rows])


def metabolon():
    rows = [[7 * at, gene, 9 * at, *values] for at, (gene, *values) in enumerate(BY_GENE)]
    banners = [["", "", "BARCODE", *range(100, 108)], ["", "", "Group", *LABELS]]
    header = ["ORDER", "BIOCHEMICAL", "PUBCHEM", *SAMPLES]
    return workbook(About=[["Read me", 2024]], Areas=[*banners, header, *rows])


def arff(dense=True):
    head = "% notes\n@RELATION r\n@attribute id string\n"
    head += "".join(f"@attribute '{gene}' numeric\n" for gene in GENES)
    head += "@attribute outcome {ill, 'well'}\n@data\n"
    rows = [
        [f"'{sample}'", *values, label]
        for sample, values, label in zip(SAMPLES, VALUES, LABELS, strict=True)
    ]
    if dense:
        return head + text(rows, ",")
    cells = [[f"{at} {cell}" for at, cell in enumerate(row) if cell != "ill"] for row in rows]
    return head + "".join("{" + ", ".join(row) + "}\n" for row in cells)


def orange():
    header, *rows = tidy_rows()
    header[1] = "kind"
    return text([header, ["s", "ill well", *"ccccc"], ["meta", "class", *[""] * 5], *rows])


def orange_prefixed():
    return text([["mS#sample", "cD#kind", *(f"C#{gene}" for gene in GENES)], *tidy_rows()[1:]])


def anndata(layout=None):
    def write(buffer):
        with h5py.File(buffer, "w") as file:
            if layout:
                matrix = sparse.csr_array(VALUES).asformat(layout)
                stored = file.create_group("X")
                stored.attrs.update({"encoding-type": f"{layout}_matrix", "shape": VALUES.shape})
                for part in ("data", "indices", "indptr"):
                    stored[part] = getattr(matrix, part)
            else:
                file["X"] = VALUES
            file["layers/doubled"] = 2 * VALUES
            file["obs/_index"], file["var/_index"] = SAMPLES, GENES
            file["obs/kind/categories"] = ["ill", "well"]
            file["obs/kind/codes"] = [int(label == "well") for label in LABELS]
            file["obs"].attrs.update({"_index": "_index", "column-order": ["kind"]})
            file["var"].attrs.update({"_index": "_index", "column-order": []})

    return written(write)


def matlab():
    names = {"ids": SAMPLES, "genes": GENES, "kind": LABELS}
    variables = {"data": VALUES.T} | {k: np.array(v, object) for k, v in names.items()}
    return written(lambda buffer: scipy.io.savemat(buffer, variables))


def matlab73():
    def write(buffer):
        with h5py.File(buffer, "w", userblock_size=512) as file:
            file["X"] = VALUES.T
            for name, texts in {"ids": SAMPLES, "genes": GENES, "kind": LABELS}.items():
                cells = file.create_dataset(name, (1, len(texts)), h5py.ref_dtype)
                for at, entry in enumerate(texts):
                    codes = np.array([[ord(letter)] for letter in entry], np.uint16)
                    cell = file.create_dataset(f"#refs#/{name}{at}", data=codes)
                    cell.attrs["MATLAB_class"] = np.bytes_("char")
                    cells[0, at] = cell.ref
        buffer.seek(0)
        buffer.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")

    return written(write)


FORMATS = {
    "csv": lambda: text(tidy_rows(), ","),
    "spaces": lambda: text(tidy_rows(), "   "),
    "class row": lambda: text([["Sample", *SAMPLES], ["Label", *LABELS], *BY_GENE], ","),
    "write.table": lambda: text([tidy_rows()[0][1:], *tidy_rows()[1:]], " "),
    "xlsx": lambda: workbook(Notes=[["See next"]], Data=[["My title"], [], *tidy_rows()]),
    "xlsx with a sample sheet": lambda: workbook(
        Values=[["gene", *SAMPLES], *BY_GENE], Design=[row[:2] for row in tidy_rows()]
    ),
    "metabolon": metabolon,
    "geo": geo,
    "gct 1.3": gct13,
    "arff": arff,
    "sparse arff": lambda: arff(dense=False),
    "orange": orange,
    "orange prefixes": orange_prefixed,
    "anndata": anndata,
    "anndata csr": lambda: anndata("csr"),
    "anndata csc": lambda: anndata("csc"),
    "matlab": matlab,
    "matlab 7.3": matlab73,
    "parquet": lambda: written(TIDY.set_index("sample").to_parquet),
}


def new_samples(file, features):
    everyone = read_samples({"data": file}, ReadOptions(), Expected(features))
    return without_outcome(everyone, everyone.options)
