"""The data sets that come with the product. sample_data/README.md has their full sources."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from efs.data.asking import ask
from efs.data.dataset import Dataset
from efs.data.facts.arranging import Expected
from efs.data.facts.assays import TABLE
from efs.data.load import read_samples
from efs.data.options import ReadOptions

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_CLONE = all((_PACKAGE.parent / name).exists() for name in ("sample_data", "pyproject.toml"))
# The folder that holds app.py, pages/ and sample_data/.
APP_ROOT = _PACKAGE.parent if _IN_CLONE else _PACKAGE / "_app"


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    citation: str
    terms: str
    data: str | dict[str, str]  # a file, or several by name
    symbols: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    partner: str | None = None  # another cohort with the same outcomes

    @property
    def files(self) -> dict[str, Any]:
        if isinstance(self.data, dict):
            return {TABLE + n: APP_ROOT / "sample_data" / file for n, file in self.data.items()}
        names = {"data": self.data, "symbols": self.symbols}
        return {role: APP_ROOT / "sample_data" / name for role, name in names.items() if name}


_BREAST = ReadOptions(
    time="time", event="event", time_unit="days", ignore=("age", "size", "grade", "node")
)
EXAMPLES = {
    "leukemia": Example(
        "Leukemia",
        "Two kinds of acute leukemia, ALL and AML: 72 patients, 5,327 genes.",
        "Golub et al. 1999, from the R package mpm",
        "GPL-2.0-or-later; gene descriptions LGPL-3.0-or-later",
        "leukemia.csv.gz",
        "leukemia_genes.csv.gz",
    ),
    "lymphoma": Example(
        "Lymphoma",
        "Three lymphoid cancers, DLBCL, FL and CLL: 62 samples, 4,026 genes.",
        "Alizadeh et al. 2000, from the R package spls",
        "GPL-2.0-or-later",
        "lymphoma.csv.gz",
    ),
    "colon": Example(
        "Colon cancer",
        "Colon tumours against normal tissue: 62 samples, 2,000 genes.",
        "Alon et al. 1999, from the R package plsgenomics",
        "GPL-2.0-or-later",
        "colon.csv.gz",
    ),
    "srbct": Example(
        "Childhood tumours (SRBCT)",
        "Four small round blue cell tumours: 83 samples, 2,308 genes.",
        "Khan et al. 2001, from the R package sda",
        "GPL-3.0-or-later",
        "srbct.csv.gz",
        "srbct_genes.csv.gz",
    ),
    "prostate": Example(
        "Prostate cancer",
        "Prostate tumours against normal tissue: 102 samples, 6,033 genes.",
        "Singh et al. 2002, from the R package spls",
        "GPL-2.0-or-later",
        "prostate.csv.gz",
    ),
    "alzheimer": Example(
        "Alzheimer's disease",
        "Cognitive impairment against controls: 333 people, 127 proteins in spinal fluid.",
        "Craig-Schapiro et al. 2011, from the R package modeldata",
        "MIT",
        "alzheimer.csv.gz",
    ),
    "breast_vdx": Example(
        "Breast cancer, Rotterdam",
        "Days to distant metastasis, or ER status, with age, size and grade: 150 patients, 966 "
        "probes.",
        "Wang et al. 2005 and Minn et al. 2007, from the R package genefu",
        "Artistic-2.0",
        "breast_vdx.csv.gz",
        "breast_vdx_genes.csv.gz",
        _BREAST,
        "breast_nki",
    ),
    "breast_nki": Example(
        "Breast cancer, Amsterdam",
        "The same outcomes and facts, on another kind of array: 146 followed up, 922 probes.",
        "van de Vijver et al. 2002, from the R package genefu",
        "Artistic-2.0",
        "breast_nki.csv.gz",
        "breast_nki_genes.csv.gz",
        _BREAST,
        "breast_vdx",
    ),
    "riboflavin": Example(
        "Riboflavin",
        "The log rate at which Bacillus subtilis makes vitamin B2: 71 cultures, 4,088 genes.",
        "Bühlmann, Kalisch and Meier 2014, from the R package hdi",
        "GPL",
        "riboflavin.csv.gz",
    ),
    "two_tables": Example(
        "Two assays, simulated",
        "Made-up counts of 400 genes in 120 patients, and 30 proteins in most. Is one assay "
        "enough?",
        "simulated, with four weak markers among the genes and four strong ones among the proteins",
        "BSD-3-Clause",
        {"rna": "simulated_rna.csv.gz", "protein": "simulated_protein.csv.gz"},
    ),
}


def load_example(key: str, options: ReadOptions | None = None) -> Dataset:
    example = EXAMPLES[key]
    everyone = read_samples(example.files, options or example.options, Expected())
    return ask(replace(everyone, name=example.title, example=key), everyone.options)
