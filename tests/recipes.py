"""Made-up files with the names that the walk-through's recipes use."""

from pathlib import Path

import numpy as np
import pandas as pd

GENES = [
    *("ESR1", "MKI67", "GATA3", "FOXA1", "ERBB2", "AURKA", "BIRC5", "CCNB1", "MYBL2", "MMP11"),
    *("BCL2", "PGR", "GRB7", "EGFR", "KRT5", "MYC", "CDH1", "PTEN", "VIM", "STAT1"),
]
TAXA = [
    *("Faecalibacterium", "Fusobacterium", "Parvimonas", "Bacteroides", "Prevotella", "Blautia"),
    *("Roseburia", "Alistipes", "Akkermansia", "Ruminococcus", "Bifidobacterium", "Dorea"),
    *("Escherichia", "Collinsella", "Coprococcus", "Dialister", "Veillonella", "Streptococcus"),
    *("Sutterella", "Bilophila"),
]
COUNT = 120
IS_CASE = np.arange(COUNT) % 2
CLASSES = np.where(IS_CASE, "case", "control")


def write_recipe_files(folder: Path) -> None:
    rng = np.random.default_rng(0)

    def genes(driver=IS_CASE):
        """The first three genes follow the driver."""
        values = rng.normal(8, 1, (COUNT, len(GENES)))
        values[:, :3] += np.outer(driver, [-1.6, 1.6, 1.2])
        return pd.DataFrame(values, columns=GENES)

    def write(name, values, **facts):
        samples = [f"{name[0].upper()}{i + 1:03}" for i in range(COUNT)]
        table = pd.concat([pd.DataFrame({"sample": samples, **facts}), values.round(3)], axis=1)
        table.to_csv(folder / f"{name}.csv", index=False)

    label = {"class": CLASSES}
    age = rng.normal(58 + 8 * IS_CASE, 8).round().astype(int)
    values = genes(IS_CASE + (age - 62) / 30)
    crp = (values["MKI67"] + rng.normal(0, 0.7, COUNT)).round(1)
    write("patients", values, **label, crp=crp, age=age, arm=rng.choice(["drug", "placebo"], COUNT))
    write("new", genes())
    write("mice", (genes() * 0.7 - 2).rename(columns=str.capitalize), **label)
    cycles = 36 - genes()
    cycles[["ACTB", "GAPDH"]] = rng.normal(18, 0.2, (COUNT, 2))
    write("qpcr", cycles, **label)

    site = np.arange(COUNT) % 3
    offsets = rng.normal(0, 0.5, (3, len(GENES)))[site]
    write("sites", genes() + offsets, **label, clinic=np.array(["Leeds", "Lyon", "Oslo"])[site])

    patient = np.arange(COUNT) // 2
    patients = [f"patient {i + 1}" for i in patient]
    own = rng.normal(0, 1.5, (COUNT, len(GENES)))[patient]
    tissue = {"class": np.where(IS_CASE, "tumour", "normal")}
    write("pairs", genes() + own, **tissue, patient=patients)
    response = {"class": np.where(patient % 2, "responder", "non-responder")}
    visit = np.where(IS_CASE, "after", "before")
    write("visits", genes(IS_CASE * (patient % 2)) + own, **response, patient=patients, visit=visit)

    times = rng.exponential([np.where(IS_CASE, 12, 90), np.full(COUNT, 120), np.full(COUNT, 80)])
    status = np.array(["relapse", "death", "censored"])[times.argmin(axis=0)]
    write("relapse", genes(), months=times.min(axis=0).round(1) + 0.1, status=status)

    shares = np.exp(genes() + rng.normal(0, 1.5, len(GENES))).set_axis(TAXA, axis=1)
    shares *= rng.random(shares.shape) > np.linspace(0.05, 0.8, len(TAXA))  # most taxa have gaps
    write("stool", 100 * shares.div(shares.sum(axis=1), axis=0), **label)
    (folder / "published.txt").write_text("MKI67 up\nAURKA up\nESR1 down\nPGR down\n")
