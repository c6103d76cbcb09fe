"""A study as the JSON and arrays of the current format."""

import numpy as np

from efs.bundle import schema
from efs.bundle.model import encode_model
from efs.bundle.schema import converted
from efs.core.network import answers
from efs.data.design import Design
from efs.methods.registry import RECOMMENDED
from efs.study.scoring.validation import Validation
from efs.study.study import Study


def encode(study: Study) -> tuple[schema.Manifest, dict[str, np.ndarray]]:
    model, arrays = encode_model(study.panel.model)
    arrays |= _design(study.design, "data") | _folds(study) | _panel(study)
    for number, each in enumerate(study.validations):
        arrays |= _validation(each, f"validation/{number}")
    if study.fingerprint:
        arrays |= {f"fingerprint/{name}": a for name, a in vars(study.fingerprint).items()}
    if study.permuted is not None:
        arrays["permuted"] = study.permuted
    bridge, more = _bridge(study)
    return _manifest(study, model, bridge), arrays | more


def _manifest(study: Study, model: schema.Model, bridge: schema.Bridge | None) -> schema.Manifest:
    design = study.design
    return converted(
        schema.Manifest,
        study,
        format=schema.FORMAT,
        version=schema.VERSION,
        settings=study.settings.to_json(),
        warnings=[str(warning) for warning in study.warnings],
        data=schema.Data(
            classes=study.classes,
            outcome=design.outcome.kind,
            covariates=design.covariates.levels if design.covariates else {},
            sites=_sites(design),
            **vars(study.source),
        ),
        sizes=study.comparison.sizes,
        folds=[
            schema.Fold(
                test=fold.test.tolist(),
                size=size,
                collapsed=fold.collapsed,
                rankings={method: best.tolist() for method, best in fold.rankings.items()},
                tables={n: fold.tables[n].rankings[RECOMMENDED].tolist() for n in study.tables},
            )
            for fold, size in zip(study.comparison.folds, study.evaluation.sizes, strict=True)
        ],
        panel=converted(schema.Panel, study.panel),
        model=model,
        permutations=0 if study.permuted is None else len(study.permuted),
        evaluation=converted(schema.Evaluation, study.evaluation),
        warning_codes=[(warning.code, warning.option) for warning in study.warnings],
        own_split=design.test_mask is not None,
        validations=[
            converted(
                schema.Validation,
                each,
                evaluation=converted(schema.Evaluation, each.evaluation),
                remarks=tuple(map(str, each.remarks)),
                sites=_sites(each.design),
                missing_tables=_missing_tables(each.design),
            )
            for each in study.validations
        ],
        effects=study.markers.scale,
        fingerprint=study.fingerprint is not None,
        within_sites=study.comparison.blocks is not None,
        bridge=bridge,
        missing_tables=_missing_tables(design),
    )


def _bridge(study: Study) -> tuple[schema.Bridge | None, dict[str, np.ndarray]]:
    if not (bridge := study.bridge):
        return None, {}
    model, arrays = encode_model(bridge.model)
    arrays |= {name: getattr(bridge, name) for name in ("inputs", "slope", "intercept", "values")}
    data = schema.Data(classes=study.classes, **vars(bridge.source))
    saved = schema.Bridge(data, model, bridge.adjustments, bridge.samples, bridge.warnings)
    return saved, {f"bridge/{name}": array for name, array in arrays.items()}


def _missing_tables(design: Design) -> list[int]:
    return [] if design.missing_tables is None else design.missing_tables.tolist()


def _sites(design: Design) -> list[str]:
    return [] if design.sites is None else design.sites.tolist()


def _folds(study: Study) -> dict[str, np.ndarray]:
    folds = study.comparison.folds
    arrays = {"probabilities": study.evaluation.probabilities}
    arrays |= {m: np.hstack([fold.predictions[m] for fold in folds]) for m in folds[0].predictions}
    if sizes := list(folds[0].probabilities):
        names: dict[str, str | None] = {"outputs": None}
        names |= {f"tables/{number}": name for number, name in enumerate(study.tables)}
        for key, table in names.items():
            own = [fold.of_table(table).probabilities for fold in folds]
            arrays[key] = np.array([np.vstack([each[size] for each in own]) for size in sizes])
    if offsets := [fold.offset for fold in folds if fold.offset is not None]:
        arrays["offsets"] = np.vstack(offsets)
    return {f"folds/{name}": array for name, array in arrays.items()}


def _panel(study: Study) -> dict[str, np.ndarray]:
    arrays = {name: getattr(study.panel, name) for name in ("ranking", "scores", "shown", "values")}
    arrays["effects"] = study.markers.figures.to_numpy()
    return {f"panel/{name}": array for name, array in arrays.items()}


def _validation(validation: Validation, folder: str) -> dict[str, np.ndarray]:
    arrays = {"outputs": validation.evaluation.probabilities, "values": validation.values}
    if validation.offsets is not None:
        arrays["alone"] = answers(validation.offsets)
    return {f"{folder}/{n}": a for n, a in arrays.items()} | _design(validation.design, folder)


def _design(design: Design, folder: str) -> dict[str, np.ndarray]:
    arrays = {design.outcome.kind: design.outcome.numbers, "subjects": design.subjects}
    arrays |= {} if design.test_mask is None else {"split": design.test_mask.astype(np.int8)}
    arrays |= {"covariates": design.covariates.values} if design.covariates else {}
    return {f"{folder}/{name}": array for name, array in arrays.items()}
