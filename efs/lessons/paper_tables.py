"""The paper's Tables 1 and 2, and how to run them again."""

from dataclasses import dataclass

import pandas as pd

from efs.methods.table import GATED, NAMES, PAPER
from efs.study.comparison import Comparison
from efs.study.settings import Settings

SPLITS = 30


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
        return table.rename(columns=NAMES)

    def settings(self, seed: int = 0, splits: int = SPLITS, own_split: bool = False) -> Settings:
        """For data that is only scaled, as in the paper. A fixed size spares the inner folds."""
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
    return comparison.table(balanced=False)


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
