"""Small tables with facts about their samples, as files to drop."""

from benchmarks.simulated import shifted_classes
from efs.data.tidy import tidy_frame
from tests.data.files import BY_GENE, LABELS, SAMPLES, text

FACTS = ["age", "stage", "ward"]


def table(seed):
    frame = tidy_frame(shifted_classes([15, 15], 8, 2, seed=seed))
    frame.insert(1, "age", 40 + frame.index * 7 % 30)
    frame.insert(1, "stage", [["I", "II", "III"][i % 3] for i in frame.index])
    frame.insert(1, "ward", ["ew"[i // 2 % 2] for i in frame.index])
    return frame


def as_file(frame):
    return frame.to_csv(index=False).encode()


TABLES = [as_file(table(seed)) for seed in range(2)]

BARE = text([["gene", *SAMPLES], *BY_GENE])


def sheet(labels=LABELS):
    return text([["id", "kind"], *zip(SAMPLES, labels, strict=True)])
