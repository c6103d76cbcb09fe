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
RUN = 256  # bytes: they fill half of the registers of AVX2
_BYTES = ir.VectorType(ir.IntType(8), RUN)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("lanes")


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any = _VECTOR) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    item = cgutils.get_item_pointer(context, builder, signature.args[0], array, args[1:3])
    return builder.bitcast(item, kind.as_pointer())


def _spread(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, kind.count)(None))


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
        return _spread(builder, args[0], _VECTOR)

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
def lowest_bit(typing: Any, word: Any) -> Any:
    """Find the place of the lowest bit that is set."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.intp(types.int64), code


@intrinsic
def bits_of(typing: Any, flags: Any, start: Any) -> Any:
    """Pack 64 booleans into one word."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        at = builder.gep(context.make_array(flags)(context, builder, args[0]).data, args[1:])
        loaded = builder.load(builder.bitcast(at, kind.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, kind(None)), ir.IntType(64))

    return types.int64(flags, types.intp), code


@intrinsic
def count_differing(
    typing: Any, words: Any, i: Any, block: Any, first: Any, end: Any, counts: Any
) -> Any:
    """Count the bits in which each of the block's `RUN` columns differs from row i of `words`.

    Only the bytes from `first` to before `end` count, and each count must fit a byte.
    """

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        words, i, block, first, end, counts = args
        total = cgutils.alloca_once_value(builder, _BYTES(None))
        with cgutils.for_range(builder, end, start=first) as loop:
            own = _address(context, builder, signature, (words, i, loop.index), _BYTES.element)
            others = _address(context, builder, signature, (block, loop.index, i.type(0)), _BYTES)
            differing = builder.xor(
                _spread(builder, builder.load(own), _BYTES), builder.load(others, align=1)
            )
            kind = ir.FunctionType(_BYTES, [_BYTES])
            set_bits = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{RUN}i8")
            more = builder.call(set_bits, [differing])
            builder.store(builder.add(builder.load(total), more), total)
        out = context.make_array(signature.args[-1])(context, builder, counts).data
        builder.store(builder.load(total), builder.bitcast(out, _BYTES.as_pointer()), align=1)

    return types.void(words, types.intp, words, types.intp, types.intp, counts), code
