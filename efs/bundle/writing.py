"""A study as the JSON and arrays of the current format."""

import msgspec
import numpy as np

from efs.bundle import schema
from efs.data.design import Design
from efs.data.preparation.depth import MedianRatio
from efs.study.study import Study


def encode(study: Study) -> tuple[schema.Manifest, dict[str, np.ndarray]]:
    folds = study.comparison.folds
    panel = study.panel
    outcome = study.design.outcome
    covariates = study.design.covariates
    model, weights = panel.model.saved()
    recipe = panel.preparation.recipe
    depth = panel.preparation.depth
    manifest = schema.Manifest(
        format=schema.FORMAT,
        version=schema.VERSION,
        versions=study.versions,
        settings=study.settings.to_json(),
        warnings=[str(warning) for warning in study.warnings],
        data=schema.Data(
            classes=study.classes,
            outcome=outcome.kind,
            covariates=covariates.levels if covariates else {},
            sites=[] if study.design.sites is None else study.design.sites.tolist(),
            **vars(study.source),
        ),
        sizes=study.comparison.sizes,
        folds=[
            schema.Fold(
                test=fold.test.tolist(),
                size=size,
                collapsed=fold.collapsed,
                rankings={method: best.tolist() for method, best in fold.rankings.items()},
            )
            for fold, size in zip(folds, study.evaluation.sizes, strict=True)
        ],
        panel=schema.Panel(
            panel.size, panel.explanation, panel.pairs, panel.stand_ins, panel.copies
        ),
        model=schema.Model(
            recipe.kind,
            **model,
            missing=recipe.missing,
            normalise=recipe.normalise,
            ct=recipe.ct,
            power=panel.power,
        ),
        permutations=0 if study.permuted is None else len(study.permuted),
        evaluation=msgspec.convert(study.evaluation, schema.Evaluation, from_attributes=True),
        account=study.account._asdict(),
        warning_codes=[(warning.code, warning.option) for warning in study.warnings],
        own_split=study.design.test_mask is not None,
        diagnosis=study.diagnosis,
        sites=study.sites,
        validations=msgspec.convert(
            [vars(each) | {"samples": each.sample_names} for each in study.validations],
            list[schema.Validation],
            from_attributes=True,
        ),
    )
    # The documented recipe has an offset for every kind of preparation.
    learned = {"features": panel.preparation.columns, "offset": np.ones(panel.size, np.float32)}
    for step in (*panel.preparation.steps, panel.preparation.scaling):
        learned |= vars(step)
    if isinstance(depth, MedianRatio):
        learned |= {"profile_features": depth.columns, "profile": depth.profile}
    arrays = {
        **_design(study.design, "data"),
        "folds/probabilities": study.evaluation.probabilities,
        **{
            f"folds/{m}": np.hstack([f.predictions[m] for f in folds]) for m in folds[0].predictions
        },
        **{f"panel/{name}": vars(panel)[name] for name in ("ranking", "scores", "shown", "values")},
        **{f"model/{name}": array for name, array in (learned | weights).items()},
    }
    if sizes := list(folds[0].probabilities):
        outputs = [np.vstack([fold.probabilities[size] for fold in folds]) for size in sizes]
        arrays["folds/outputs"] = np.array(outputs)
    for number, each in enumerate(study.validations):
        own = {"outputs": each.evaluation.probabilities, "values": each.values, "alone": each.alone}
        arrays |= {f"validation/{number}/{name}": a for name, a in own.items() if a is not None}
        arrays |= _design(each.design, f"validation/{number}")
    if panel.baseline:
        arrays |= {f"baseline/{name}": array for name, array in vars(panel.baseline).items()}
    if study.permuted is not None:
        arrays["permuted"] = study.permuted
    return manifest, arrays


def _design(design: Design, folder: str) -> dict[str, np.ndarray]:
    arrays = {design.outcome.kind: design.outcome.numbers, "subjects": design.subjects}
    arrays |= {} if design.test_mask is None else {"split": design.test_mask.astype(np.int8)}
    arrays |= {"covariates": design.covariates.values} if design.covariates else {}
    return {f"{folder}/{name}": array for name, array in arrays.items()}
