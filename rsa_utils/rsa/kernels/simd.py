"""Eight float64 lanes as a Numba type, so that sums can stay in vector registers.

The rows in a fit are too short for BLAS or for automatic vectorisation to pay off. LLVM maps these
operations to whatever vector width the processor has. Nothing checks bounds: arrays that are used
with `load` and `store` are padded with `padded`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)

# Callers leave out an intrinsic's first argument, which Numba's own annotations do not allow for.
intrinsic: Callable[[Any], Any] = extending.intrinsic
kernel: Callable[[Any], Any] = njit(cache=True, nogil=True, error_model="numpy")
# Sums may be reordered in these, which is safe where no tie hangs on the last digit.
loose_kernel: Callable[[Any], Any] = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"}
)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _Lanes()


@kernel
def padded(count: int) -> int:
    """`count`, rounded up to whole vectors."""
    return (count + LANES - 1) // LANES * LANES


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    assert signature.args[0].layout == "C" and signature.args[0].dtype == types.float64
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, args: Any) -> Any:
    function_type = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
    function = cgutils.get_or_insert_function(builder.module, function_type, f"{name}.v{LANES}f64")
    return builder.call(function, args)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Eight values of a C-ordered array, from the flat index `start`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args), align=8)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=8)

    return types.void(array, types.intp, _LANES), emit


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _LANES(types.float64), lambda _context, builder, _sig, args: _repeat(builder, args[0])


@intrinsic
def load_one(_: Any, array: Any, index: Any) -> Any:
    """The value at a flat index, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, signature, args)
        return _repeat(
            builder, builder.load(builder.bitcast(pointer, ir.DoubleType().as_pointer()))
        )

    return _LANES(array, types.intp), emit


@intrinsic
def add_product(_: Any, running: Any, a: Any, b: Any) -> Any:
    """`running + a * b`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.fmuladd", [args[1], args[2], args[0]])

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def add_distance(_: Any, running: Any, a: Any, b: Any) -> Any:
    """`running + abs(a - b)`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.fadd(args[0], _call(builder, "llvm.fabs", [builder.fsub(args[1], args[2])]))

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def add_if_less(_: Any, running: Any, amount: Any, a: Any, b: Any) -> Any:
    """`running + amount * (a < b)`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        less = builder.fcmp_ordered("<", args[2], args[3])
        return builder.fadd(args[0], builder.select(less, args[1], _VECTOR(None)))

    return _LANES(_LANES, _LANES, _LANES, _LANES), emit
