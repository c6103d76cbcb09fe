"""A model as JSON and arrays, and back. Each step's arrays lie under its own name."""

from dataclasses import fields
from typing import TypeVar

import numpy as np

from efs.bundle import schema
from efs.bundle.checks import Arrays, distinct, require
from efs.bundle.schema import converted
from efs.core.network import Network
from efs.data.preparation.depth import Depth, LibrarySize, MedianRatio, ReferenceGenes
from efs.data.preparation.fitted import Block, Preparation
from efs.data.preparation.recipe import Recipe
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.sites import SiteOffsets
from efs.data.preparation.step import Step
from efs.methods.covariate_model import CovariateModel
from efs.study.fitting.model import Model

S = TypeVar("S", bound=Step)


def encode_model(model: Model) -> tuple[schema.Model, dict[str, np.ndarray]]:
    about, weights = model.network.saved()
    preparation = model.preparation
    arrays = {"features": preparation.columns, **weights, **_of_step(preparation.scaling)}
    tables = []
    for number, (block, _) in enumerate(preparation.parts()):
        tables.append(converted(schema.Table, block.recipe, whole=float(block.recipe.whole)))
        own = {name: array for step in block.steps for name, array in _of_step(step).items()}
        if isinstance(block.depth, MedianRatio):
            own |= {"profile/features": block.depth.columns, "profile/levels": block.depth.profile}
        arrays |= {f"{number}/{name}": array for name, array in own.items()}
    if preparation.sites:
        arrays["sites/offsets"] = preparation.sites.offsets
        about["sites"] = preparation.sites.names
    arrays = {f"model/{name}": array for name, array in arrays.items()}
    if model.covariate_model:
        arrays |= {f"baseline/{name}": array for name, array in vars(model.covariate_model).items()}
    return schema.Model(
        model.kind, tables, **about, inverse_temperature=model.inverse_temperature
    ), arrays


def _of_step(step: Step) -> dict[str, np.ndarray]:
    return {f"{step.name}/{name}": array for name, array in step.arrays.items()}


def decode_model(
    saved: schema.Model, arrays: Arrays, n_outputs: int, n_covariates: int, n_features: int
) -> Model:
    columns = arrays.selection("model/features", n_features)
    blocks = tuple(
        _block(table, arrays, f"model/{number}", columns, n_features)
        for number, table in enumerate(saved.tables)
    )
    require(
        (np.sum([block.recipe.holds(columns) for block in blocks], axis=0) == 1).all(), "tables"
    )
    size = len(columns)
    sites = None
    if saved.sites:
        require(distinct(saved.sites), "sites")
        offsets = arrays.numbers("model/sites/offsets", (len(saved.sites), size))
        sites = SiteOffsets(saved.sites, offsets)
    return Model(
        kind=saved.kind,
        preparation=Preparation(columns, blocks, _step(Scaling, arrays, "model", size), sites),
        network=_network(saved, arrays, size, n_outputs),
        covariate_model=_covariate_model(arrays, n_outputs, n_covariates, size)
        if n_covariates
        else None,
        inverse_temperature=saved.inverse_temperature,
    )


def _block(
    saved: schema.Table, arrays: Arrays, folder: str, columns: np.ndarray, n_features: int
) -> Block:
    recipe = converted(Recipe, saved, floor=None)
    require((recipe.normalise == "reference") == bool(recipe.reference), folder)
    require((recipe.kind, recipe.normalise) != ("none", "total"), folder)
    require(all(column < n_features for column in recipe.reference), folder)
    depth: Depth | None = None
    if recipe.kind == "counts" or recipe.normalise == "total":
        depth = LibrarySize(recipe.span)
    if recipe.normalise in ("median", "reference"):
        reference = arrays.selection(f"{folder}/profile/features", n_features)
        profile = arrays.numbers(f"{folder}/profile/levels", reference.shape)
        depth = (ReferenceGenes if recipe.reference else MedianRatio)(
            reference, profile, recipe.kind == "none"
        )
    size = int(recipe.holds(columns).sum())
    return Block(recipe, depth, tuple(_step(step, arrays, folder, size) for step in recipe.steps))


def _step(step: type[S], arrays: Arrays, folder: str, size: int) -> S:
    found = {
        f.name: arrays.numbers(f"{folder}/{step.name}/{f.name}", (size,)) for f in fields(step)
    }
    require(all(found[name].min() > 0 for name in step.positive), folder)
    require(step is not Scaling or found["scale"].all(), folder)  # across a bridge to Ct, under 0
    return step(**found)


def _covariate_model(arrays: Arrays, n_outputs: int, k: int, size: int) -> CovariateModel:
    """Read the model of `k` columns of covariates."""
    shapes = (k,), (k,), (n_outputs, k + 1), (k, size), (size,)
    named = zip(fields(CovariateModel), shapes, strict=True)
    covariate_model = CovariateModel(
        *(arrays.numbers(f"baseline/{f.name}", shape) for f, shape in named)
    )
    require(covariate_model.scale.min() > 0 and covariate_model.spread.min() > 0, "baseline")
    return covariate_model


def _network(model: schema.Model, arrays: Arrays, size: int, n_outputs: int) -> Network:
    inputs = arrays.selection("model/inputs", size)
    require((np.diff(inputs) > 0).all(), "model/inputs")
    b = arrays.numbers("model/b", (None,))
    return Network(
        features=inputs,
        alpha=arrays.numbers("model/alpha", inputs.shape),
        W=arrays.numbers("model/W", (len(b), len(inputs))),
        b=b,
        V=arrays.numbers("model/V", (n_outputs, len(b))),
        b_out=arrays.numbers("model/b_out", (n_outputs,)),
        activation=model.activation,
        output_activation=model.output_activation,
        softens=model.softens,
        bound=model.bound,
    )
