"""The paper's Tables 1 and 2, beside ours.  python -m benchmarks.paper_tables"""

import pandas as pd

from benchmarks.common import load, show
from efs import run_study
from efs.lessons.paper_tables import LEUKEMIA, LYMPHOMA, PaperTable, rerun_table

SEED = 2026


def beside(paper: PaperTable, name: str, own_split: bool) -> None:
    ours = rerun_table(run_study(load(name), paper.settings(SEED, own_split=own_split)).comparison)
    published = paper.published().set_index("Features")
    ours = ours.set_index("Features").set_axis(published.index).drop(columns="MLPs")
    table = ours.map("{:.1f}".format).replace("nan", "")
    table.loc["Mean"] = ours.mean().map("{:.1f}".format)
    published.loc["Mean"] = published.mean()
    for method in published:
        table[method] += published[method].map(lambda v: "" if pd.isna(v) else f" ({v:.1f})")
    splits = "the 38/34 split" if own_split else "30 random splits"
    show(f"{paper.title}, {splits}: % right (the paper's in brackets)", table.reset_index())


if __name__ == "__main__":
    beside(LYMPHOMA, "lymphoma", own_split=False)
    beside(LEUKEMIA, "golub", own_split=True)
    beside(LEUKEMIA, "golub", own_split=False)
