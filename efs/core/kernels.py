"""Choosing and compiling the kernels that a problem needs, and no others."""

from functools import cache

import numpy as np

from efs.core.activations import activate
from efs.core.calling import address_of
from efs.core.long_products import dot_long_rows, mix_long_rows
from efs.core.loss_kernels import KERNELS
from efs.core.losses import Loss
from efs.core.objective import Buffers, Kernels, Problem, curvature, gradient, value
from efs.core.products import dot_rows, mix_rows


@cache
def kernels_for(loss_kind: int, tall: bool, has_long_rows: bool) -> Kernels:
    matrix = np.zeros((2, 2), np.float32)
    vector = matrix[0]
    loss = Loss.squared(matrix, np.ones(2))
    problem = Problem(matrix, tall, loss, 0, 0, True, 0.0, 0.0, 0.0, Kernels())
    work = Buffers.of(2, 2, 2, 2)
    dot, mix = (dot_long_rows, mix_long_rows) if has_long_rows else (dot_rows, mix_rows)
    loss_value, loss_gradient, loss_curvature = KERNELS[loss_kind]
    return Kernels(
        forward=address_of(mix if tall else dot, matrix, matrix, matrix),
        backward=address_of(dot if tall else mix, matrix, matrix, matrix),
        dot_rows=address_of(dot_rows, matrix, matrix, matrix),
        mix_rows=address_of(mix_rows, matrix, matrix, matrix),
        activate=address_of(activate, matrix, vector, 0),
        loss_value=address_of(loss_value, loss, matrix),
        loss_gradient=address_of(loss_gradient, loss, matrix, 0, matrix, vector),
        loss_curvature=address_of(loss_curvature, loss, matrix, 0, matrix, matrix, matrix),
        value=address_of(value, problem, vector, work),
        gradient=address_of(gradient, problem, vector, work, vector),
        curvature=address_of(curvature, problem, vector, vector, work),
    )
