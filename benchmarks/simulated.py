"""Data sets whose true features are known, for the tests and the benchmarks."""

from collections.abc import Sequence
from dataclasses import fields, replace
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset, with_facts
from efs.data.facts.facts import Facts
from efs.data.options import ReadOptions
from efs.data.preparation.recipe import Recipe
from efs.outcomes import Classes, Outcome, Survival, Values
from efs.outcomes.base import Kind

Seed = int | np.random.Generator | None


def made_up(
    values: np.ndarray,
    samples: list[str] | None = None,
    features: list[str] | None = None,
    labels: np.ndarray | None = None,
    **changes: Any,
) -> Dataset:
    """A data set that came from no file, with no preparation unless it is among the `changes`."""
    samples = samples or [f"S{i}" for i in range(len(values))]
    features = features or [f"g{j}" for j in range(values.shape[1])]
    dataset = Dataset(np.ascontiguousarray(values, np.float32), samples, features)
    return changed(dataset, labels=labels, **changes)


def changed(dataset: Dataset, **changes: Any) -> Dataset:
    """With other `labels`, `facts` (each column's cells), fields of its recipe, or its own."""
    if "labels" in changes:
        labels = changes.pop("labels")
        changes.setdefault("outcome", None if labels is None else Classes.of(labels))
    facts = Facts.of(changes.pop("facts")) if "facts" in changes else dataset.facts
    if "outcome" in changes and not isinstance(changes["outcome"], Values | Survival):
        columns = {heading: fact for heading, fact in facts.items() if heading != "class"}
        own = {} if changes["outcome"] is None else Facts.of(changes["outcome"].columns).columns
        facts = replace(facts, columns=columns | own)
    elif dataset.labels is not None:
        facts = replace(facts, columns=Facts.of({"class": dataset.labels}).columns | facts.columns)
    of_recipe = {f.name: changes.pop(f.name) for f in fields(Recipe) if f.name in changes}
    assay = replace(dataset.assays[0], recipe=replace(dataset.recipe, **of_recipe))
    return with_facts(replace(dataset, assays=(assay, *dataset.assays[1:]), **changes), facts)


def nonlinear_problem(
    name: str, n_samples: int, n_features: int, seed: Seed
) -> tuple[np.ndarray, np.ndarray, int]:
    """X, y and k for Passemiers et al.'s problems: only the first k columns matter.

    `name` is xor, ring, ring+xor or ring+xor+sum. The classes are about equal in size.
    """
    rng = np.random.default_rng(seed)
    X = rng.random((n_samples, n_features), np.float32)
    x = X[:, :6].T - 0.5
    if name == "xor":
        return X, (x[0] * x[1] <= 0).astype(int), 2
    off_ring = np.abs(np.hypot(x[0], x[1]) - 0.35)
    if name == "ring":
        return X, (off_ring <= 0.1151).astype(int), 2
    if name == "ring+xor":
        return X, ((off_ring <= 0.0704) | (-x[2] * x[3] >= 0.0337)).astype(int), 4
    total = x[4] + x[5] + rng.normal(1, 0.2, n_samples)
    return X, ((off_ring <= 0.0479) | (-x[2] * x[3] >= 0.0598) | (total >= 1.4074)).astype(int), 6


def shifted_classes(
    class_sizes: Sequence[int], n_features: int, shift: float, markers: int = 3, seed: Seed = 0
) -> Dataset:
    """Standard normal noise, in which each class but the first has `markers` raised features."""
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    values = np.random.default_rng(seed).standard_normal((len(y), n_features), np.float32)
    for k in range(1, len(class_sizes)):
        values[y == k, (k - 1) * markers : k * markers] += shift
    return made_up(values, labels=np.array([*ascii_uppercase])[y], name="simulated")


def with_sites(seed: int, shift: float = 0, sites: int = 4, each: int = 30) -> Dataset:
    """Sites differ in every feature's level, and a fifth to four fifths of each are of class B."""
    cases = np.linspace(0.2, 0.8, sites) * each
    sizes = np.r_[each - cases.round(), cases.round()].astype(int)
    site = np.tile(np.arange(sites), 2).repeat(sizes)
    data = shifted_classes(sizes.reshape(2, -1).sum(axis=1).tolist(), 200, shift, seed=seed)
    levels = np.random.default_rng([seed, 3]).standard_normal((sites, 200), np.float32)
    facts = {"site": [f"site {k + 1}" for k in site]}
    return changed(data, values=data.values + levels[site], facts=facts)


def designed(
    kind: Kind,
    seed: int,
    effect: float = 0,
    subjects: int = 100,
    n_features: int = 200,
    sites: int = 0,
    samples_each: int = 1,
    paired: bool = False,
    with_age: bool = False,
) -> Dataset:
    """The first five features carry the `effect`. Sites and age go with the outcome and the rest.

    Age has a curved effect, and ten features follow it. Paired samples each have their own outcome.
    """
    rng = np.random.default_rng([seed, 4])
    subject = np.arange(subjects).repeat(samples_each)
    site = subject % max(sites, 1)
    age = rng.uniform(30, 80, subjects)[subject]
    X = rng.standard_normal((len(subject), n_features))
    own = np.arange(len(subject)) if paired else subject
    cause = rng.standard_normal(own.max() + 1)
    X[:, :5] += effect * cause[own, None]
    risk = 2 * cause if effect else np.zeros(len(cause))
    first = np.unique(own, return_index=True)[1]
    facts: dict[str, Any] = {}
    if samples_each > 1:
        X += rng.standard_normal((subjects, n_features))[subject]
        facts["subject"] = [f"P{seed}-{each}" for each in subject]
    if sites:
        X += rng.standard_normal((sites, n_features))[site]
        risk += np.linspace(-1, 1, sites)[site[first]]
        facts["site"] = [f"site {k + 1}" for k in site]
    if with_age:
        ageing = (age - 55) / 15 + ((age - 55) / 20) ** 2
        X[:, 5:15] += 2 * ageing[:, None]
        risk += ageing[first] - ageing.mean()
        facts["age"] = age.round(1)
    drawn = with_outcome(X[first], risk, kind, seed)
    assert drawn.outcome is not None
    outcome = drawn.outcome.take(own)
    options = replace(drawn.options, covariates=("age",) if with_age else ())
    samples = [f"s{seed}-{i}" for i in range(len(X))]
    return made_up(X, samples, outcome=outcome, facts=outcome.columns | facts, options=options)


def with_outcome(X: np.ndarray, effect: np.ndarray, kind: Kind, seed: int) -> Dataset:
    """The effect plus noise of variance 1, cut at 0 for classes; or else a log hazard.

    About a third of survival times are censored.
    """
    rng = np.random.default_rng([seed, 2])
    n = len(X)
    y = effect + rng.standard_normal(n)
    outcome: Outcome = Classes.of(np.where(y > 0, "case", "control"))
    options = ReadOptions()
    if kind == "value":
        outcome = Values("value", y)
        options = ReadOptions(value="value")
    elif kind == "survival":
        times = rng.exponential(np.exp(-effect))
        ends = rng.exponential(2, n)
        outcome = Survival("time", np.minimum(times, ends), times <= ends)
        options = ReadOptions(time="time", event="event")
    samples = [f"s{seed}-{i}" for i in range(n)]
    return made_up(X, samples, outcome=outcome, facts=outcome.columns, options=options)


def two_tables(
    seed: int,
    kind: Kind = "classes",
    rna: float = 0.6,
    protein: float = 1.2,
    genes: int = 400,
    lacking: tuple[float, float] = (0.1, 0.1),
    n: int = 120,
) -> dict[str, pd.DataFrame]:
    """Read counts, with the outcome, and 30 protein ratios. Each table has four markers.

    `rna` and `protein` are their shifts; `lacking`, the shares of controls and cases without
    proteins.
    """
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    samples = pd.Index([f"P{seed}-{i + 1:03}" for i in range(n)], name="sample")
    scores = rng.normal(size=(n, genes + 30))
    scores[:, :4] += rna * y[:, None]
    scores[:, genes : genes + 4] += protein * y[:, None]
    levels = np.random.default_rng(0).normal(5, 3, genes)
    levels[:4] = 8
    counts = rng.poisson(2 ** (levels + scores[:, :genes] / 2) * rng.lognormal(0, 0.3, (n, 1)))
    outcomes: dict[Kind, dict[str, np.ndarray]] = {
        "classes": {"class": np.array(["control", "case"])[y]},
        "value": {"value": (y + rng.normal(0, 0.3, n)).round(3)},
        "survival": {
            "time": (1 + rng.exponential(60 / 15.0**y)).round(1),
            "event": rng.binomial(1, 0.8, n),
        },
    }
    genes_table = pd.DataFrame(counts, samples, [f"gene_{j + 1}" for j in range(genes)])
    proteins = pd.DataFrame(scores[:, genes:], samples, [f"protein_{j + 1}" for j in range(30)])
    return {
        "rna": pd.DataFrame(outcomes[kind], samples).join(genes_table),
        "protein": (proteins / 2).round(3)[rng.random(n) >= np.take(lacking, y)],
    }
