"""Calling one kernel from another by its address.

A kernel that is called by name is compiled again inside each of its callers, and theirs, which
took most of a newcomer's first run. Called so, it is compiled once, and only if it is needed.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils

from efs.core.lanes import intrinsic


def address_of(kernel: Any, *examples: Any) -> int:
    """Of the kernel for arguments of these types. Nothing checks that a call has the same."""
    kinds = tuple(map(numba.typeof, examples))
    kernel.compile(kinds)
    done = kernel.overloads[kinds]
    return done.library.get_pointer_to_function(done.fndesc.llvm_func_name)


def _caller(returns: Any) -> Callable[..., Any]:
    @intrinsic
    def call(typing: Any, address: Any, arguments: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            convention = context.call_conv
            kinds = tuple(arguments)
            pointer = convention.get_function_type(returns, kinds).as_pointer()
            status, result = convention.call_function(
                builder,
                builder.inttoptr(args[0], pointer),
                returns,
                kinds,
                cgutils.unpack_tuple(builder, args[1]),
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return returns(types.intp, arguments), code

    return call


run = _caller(types.none)
number_from = _caller(types.float64)
