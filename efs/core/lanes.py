"""Eight float32 side by side in a register, and other instructions that Numba has no word for.

LLVM turns these into whatever the processor has. Positions are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # its annotations keep the first argument, which calls lack

WIDTH = 8
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("lanes")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    item = cgutils.get_item_pointer(context, builder, signature.args[0], array, args[1:3])
    return builder.bitcast(item, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _LANES(matrix, types.intp, types.intp), code


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, first: Any, second: Any) -> Any:
    """One after the other."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        at = _address(context, builder, signature, args)
        builder.store(args[3], at, align=4)
        builder.store(args[4], builder.gep(at, [_INT(1)]), align=4)

    return types.void(matrix, types.intp, types.intp, _LANES, _LANES), code


@intrinsic
def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """A position outside the matrix does no harm."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        at = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [at.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [at, _INT(0), _INT(2), _INT(1)])  # to read, into the second cache, data

    return types.void(matrix, types.intp, types.intp), code


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    return _LANES(types.float32), code


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c"""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.fmul(args[0], args[1], flags=["contract"])
        return builder.fadd(product, args[2], flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), code


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = [builder.extract_element(args[0], _INT(k)) for k in range(WIDTH)]
        while half := len(terms) // 2:
            terms = [*map(builder.fadd, terms[:half], terms[half:])]
        return terms[0]

    return types.float32(_LANES), code


@intrinsic
def set_bits(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])
