"""What is saved: the model file gives nobody away, and the calculator follows the template."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.outputs import Outputs


def judge_model_file(path: Path, seen: Outputs, ledger: Ledger) -> None:
    with ZipFile(path) as archive:
        text = archive.read("study.json").decode()
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        arrays = {name: np.load(io.BytesIO(archive.read(name))) for name in names}
    facts = seen.cohort.facts
    ids = [*facts.index, *facts.get("subject", [])]
    ledger.equal("a model file holds no id", [each for each in ids if each in text], [])

    values = seen.cohort.values
    features = json.loads(text)["data"]["features"]
    held = []
    for name, array in arrays.items():
        if name.endswith("quartiles.npy"):  # they are round, and so would meet other features'
            columns = arrays[name.replace("quartiles", "features")]
            for column, quartiles in zip(columns, array.T, strict=True):
                held += _among(quartiles, values[features[column]])
        else:
            held += _among(array, values)
    # Among some thousand numbers of seven digits, a few meet a measured one by chance.
    allowed = sum(array.size for array in arrays.values()) / 100
    ledger.check("a model file holds no sample's values", len(held) <= allowed, held)


def _among(numbers: np.ndarray, measured: pd.DataFrame | pd.Series) -> list[float]:
    """A whole number or a value that several samples share could be there for another reason."""
    values, counts = np.unique(measured.to_numpy(np.float32), return_counts=True)
    own = values[(counts == 1) & (values * 4 % 1 != 0)]
    return np.intersect1d(numbers.astype(np.float32), own).tolist()


def judge_template(seen: Outputs, ledger: Ledger) -> None:
    if not (workbook := seen.member("calculator.xlsx")):
        return
    sheet = openpyxl.load_workbook(io.BytesIO(workbook), read_only=True)["Calculator"]
    headings = next(row for row in sheet.values if row and row[0] == "predicted")
    template = seen.opened.predictor.template
    shared = [heading for heading in headings if heading in template]
    ledger.equal("the calculator has the template's columns, in its order", shared, template)
