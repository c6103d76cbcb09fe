"""Compiling the core and loading libraries in the background, ahead of the first click."""

import gc
from threading import Thread

from efs.charts.training import training_animation
from efs.core.long_products import LONG
from efs.data.audit import audit
from efs.data.synthetic import xor1_dataset
from efs.methods.registry import PAPER, RECOMMENDED
from efs.study.fitting.cohort import Cohort
from efs.training.run import TrainingSettings, run_training
from efs.ui.shell.presets import preset


def _rehearse() -> None:
    # With rows as long as those of Fig. 3, whose kernels then come first.
    dataset = xor1_dataset(n_train=LONG, n_test=20, copies=0, noise=2)
    cohort = Cohort.of(dataset, audit(dataset))
    for method in PAPER, RECOMMENDED:
        request = TrainingSettings.of(method, preset(dataset).network, size=2, seed=0)
        training_animation(run_training(dataset, cohort, request)).figure.to_json()
    gc.collect()
    gc.freeze()  # later collections skip the libraries' objects, and so take no time


_thread = Thread(target=_rehearse, name="efs-warmup", daemon=True)


def start() -> None:
    _thread.start()


def in_progress() -> bool:
    return _thread.is_alive()
