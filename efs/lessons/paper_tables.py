"""The paper's Tables 1 and 2, and how to run them again."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from efs.charts.theme import new_figure
from efs.methods.registry import COLOURS, GATED, METHODS, NAMES, PAPER, PAPER_NAMES
from efs.study.scoring.comparison import Comparison
from efs.study.settings import Settings
from efs.wording import counted

SPLITS = 30
TITLE = "The paper's tables"
QUESTION = "Do the paper's results hold?"
MORAL = "With some 30 test samples, each one is worth 3 points: read small differences with care."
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


@dataclass(frozen=True)
class PaperTable:
    title: str
    test_share: float
    sizes: tuple[int, ...]  # the last is all features
    accuracy: dict[str, tuple[float, ...]]  # method → percent right at each size
    all_features_gated: float  # MLPs-EFS

    def published(self) -> pd.DataFrame:
        """Shaped like `Comparison.table`."""
        table = pd.DataFrame({"Features": self.sizes} | self.accuracy)
        table.loc[table.index[-1], GATED] = self.all_features_gated
        return table.rename(columns=PAPER_NAMES)

    def settings(self, seed: int = 0, splits: int = SPLITS, own_split: bool = False) -> Settings:
        """For data that is only scaled, as in the paper."""
        return Settings(
            seed=seed,
            size=self.sizes[0],
            sizes=self.sizes[:-1],
            splits="own" if own_split else "random",
            repeats=splits,
            test_share=self.test_share,
        )


def rerun_table(comparison: Comparison) -> pd.DataFrame:
    """Plain accuracy, as the paper reports it."""
    return comparison.table(balanced=False).rename(columns={NAMES["fisher"]: PAPER_NAMES["fisher"]})


LEUKEMIA = PaperTable(
    "Table 1: leukemia",
    test_share=34 / 72,
    sizes=(4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 7129),
    accuracy={
        PAPER: (91.18, 97.06, 100, 100, 97.06, 97.06, 94.12, 91.18, 94.12, 91.18, 85.29, 82.35),
        "fisher": (
            *(88.24, 91.18, 97.06, 97.06, 97.06, 94.12),
            *(91.18, 94.12, 94.12, 91.18, 73.53, 82.35),
        ),
        "svm-rfe": (91.18, 100, 100, 97.06, 94.12, 97.06, 94.12, 88.24, 94.12, 85.29, 70.59, 85.29),
    },
    all_features_gated=94.12,
)
LYMPHOMA = PaperTable(
    "Table 2: lymphoma",
    test_share=36 / 96,
    sizes=(20, 50, 100, 250, 500, 1000, 2000, 3000, 4026),  # the paper misprints the last as 4206
    accuracy={
        PAPER: (91.57, 94.26, 94.35, 94.72, 93.89, 92.87, 92.50, 92.31, 92.13),
        "fisher": (87.78, 91.39, 91.67, 91.57, 92.31, 92.22, 91.11, 90.00, 90.09),
        "svm-rfe": (90.83, 93.06, 93.43, 93.52, 93.06, 92.04, 92.13, 92.13, 92.13),
    },
    all_features_gated=93.08,
)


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
    published = table.published()
    rerun = rerun_table(comparison)
    means = [
        f"{name} scored {rerun[name].mean():.1f}%"
        + (f" (published: {published[name].mean():.1f}%)" if name in published else "")
        for name in (PAPER_NAMES[key] for key in comparison.methods)
    ]
    splits = len(comparison.folds)
    return f"Averaged over the sizes and {counted(splits, 'split')}, {'; '.join(means)}."


def tables_figure(published: pd.DataFrame, rerun: pd.DataFrame | None) -> go.Figure:
    figure = new_figure("Features kept", "Accuracy (%)", height=390, showlegend=True)
    for source, table, dash in ("published", published, "dot"), ("rerun", rerun, "solid"):
        for key in METHODS:
            if table is not None and PAPER_NAMES[key] in table:
                figure.add_scatter(
                    name=f"{PAPER_NAMES[key]}, {source}",
                    x=table["Features"].tolist(),
                    y=table[PAPER_NAMES[key]].tolist(),
                    mode="lines" if table is published else "lines+markers",
                    line={"color": COLOURS[key], "dash": dash},
                )
    return figure.update_xaxes(type="log", tickvals=published["Features"].tolist())
