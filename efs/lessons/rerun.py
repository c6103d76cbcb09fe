"""Our rerun of one of the paper's tables, set beside the published one."""

import pandas as pd

from efs.lessons.paper_tables import PaperTable, rerun_table
from efs.methods.table import METHODS
from efs.study.comparison import Comparison

# By the name of the example that stands in for the paper's data.
DIFFERENCES = {
    "leukemia": (
        "The shipped set has the paper's 72 patients, but 5,327 of its 7,129 genes. Every entry of "
        "Table 1 is a multiple of 1/34, so it is the one 38/34 split, not the mean of 30 that the "
        "paper speaks of: try both."
    ),
    "lymphoma": (
        "The paper tells 61 malignant samples from 35 normal ones. The shipped set has the same "
        "4,026 genes but only 62 malignant samples, in three classes, which is an easier question."
    ),
}


def side_by_side(table: PaperTable, comparison: Comparison | None) -> pd.DataFrame:
    """A row a size, and each method's published and rerun accuracy in adjacent columns."""
    parts = {"published": table.published()}
    if comparison is not None:
        parts["rerun"] = rerun_table(comparison)
    columns = {}
    for source, part in parts.items():
        sizes = pd.Index([*map(str, part["Features"][:-1]), "all"], name="Features")
        for name, column in part.drop(columns="Features").items():
            columns[f"{name}, {source}"] = column.set_axis(sizes)
    joined = pd.concat(dict(sorted(columns.items())), axis=1, sort=False)
    return joined.loc[[*joined.index.drop("all"), "all"]].reset_index()


def sentence(table: PaperTable, comparison: Comparison) -> str:
    published, rerun = table.published(), rerun_table(comparison)
    means = [
        f"{name} scored {rerun[name].mean():.1f}%"
        + (f" (published: {published[name].mean():.1f}%)" if name in published else "")
        for name in (METHODS[key].name for key in comparison.methods)
    ]
    splits = len(comparison.folds)
    return f"Averaged over the sizes and {splits} split{'s' * (splits > 1)}, {'; '.join(means)}."
