"""A vector of float64 or float32 lanes as a Numba type, so that sums can stay in registers.

The rows in a fit are too short for BLAS or for automatic vectorisation to pay off. LLVM maps these
operations to whatever vector width the processor has. Nothing checks bounds: arrays that are used
with `load` and `store` are padded with `padded`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils, codegen, config
from numba.extending import models, register_jitable, register_model

# What Numba compiles for, and keys its cache on. Its configuration is filled in at run time.
_CHOSEN = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN
# Two registers, so that enough sums are under way at once.
VECTOR_BYTES = 128 if "+avx512f" in _FEATURES else 64
LANES = VECTOR_BYTES // 8  # of float64

# Callers leave out an intrinsic's first argument, which Numba's own annotations do not allow for.
intrinsic: Callable[[Any], Any] = extending.intrinsic
# Python calls only these. Each is compiled, with all that it calls, when it is first needed.
entry: Callable[[Any], Any] = njit(cache=True, nogil=True, error_model="numpy")
_inner = partial(njit, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy")
kernel: Callable[[Any], Any] = _inner()
# Sums may be reordered in these, which is safe where no tie hangs on the last digit.
loose_kernel: Callable[[Any], Any] = _inner(fastmath={"reassoc"})


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(f"lanes of {dtype}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@intrinsic
def lanes_of(_: Any, array: Any) -> Any:
    """How many of an array's values fill a vector. It is known when the caller is compiled."""
    count = _Lanes(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@register_jitable
def padded(count: int, lanes: int = LANES) -> int:
    """`count`, rounded up to whole vectors."""
    return (count + lanes - 1) // lanes * lanes


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    assert signature.args[0].layout == "C"
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]]
    )


def _store(builder: Any, values: Any, pointer: Any) -> None:
    builder.store(values, builder.bitcast(pointer, values.type.as_pointer()), align=4)


def _call(builder: Any, name: str, args: Any) -> Any:
    vector = args[0].type
    name += f".v{vector.count}{vector.element.intrinsic_name}"
    function_type = ir.FunctionType(vector, [vector] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


def _shuffle(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(places))(places))


def _repeat(context: Any, builder: Any, lanes: Any, value: Any) -> Any:
    first = builder.insert_element(context.get_value_type(lanes)(None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * lanes.count)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """A vector of a C-ordered array's values, from the flat index `start`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type).as_pointer()
        pointer = builder.bitcast(_pointer(context, builder, signature, args), vector)
        return builder.load(pointer, align=4)

    return _Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _store(builder, args[2], _pointer(context, builder, signature, args))

    return types.void(array, types.intp, _Lanes(array.dtype)), emit


@intrinsic
def store_columns(_: Any, array: Any, start: Any, stride: Any, columns: Any) -> Any:
    """Store four vectors as adjacent columns of a matrix, whose rows are `stride` apart."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _pointer(context, builder, signature, args)
        a, b, c, d = cgutils.unpack_tuple(builder, args[3])
        zipped = [n + side for n in range(lanes.count) for side in (0, lanes.count)]
        left, right = _shuffle(builder, a, b, zipped), _shuffle(builder, c, d, zipped)
        for n in range(0, len(zipped), 2):
            places = [n, n + 1, len(zipped) + n, len(zipped) + n + 1]
            _store(builder, _shuffle(builder, left, right, places), pointer)
            pointer = builder.gep(pointer, [args[2]])

    return types.void(array, types.intp, types.intp, types.UniTuple(lanes, 4)), emit


@intrinsic
def splat(_: Any, array: Any, value: Any) -> Any:
    """One number in every lane, at an array's precision."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _repeat(context, builder, lanes, args[1])

    return lanes(array, array.dtype), emit


@intrinsic
def load_one(_: Any, array: Any, index: Any) -> Any:
    """The value at a flat index, in every lane."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_pointer(context, builder, signature, args))
        return _repeat(context, builder, lanes, value)

    return lanes(array, types.intp), emit


@intrinsic
def add_product(_: Any, running: Any, a: Any, b: Any) -> Any:
    """`running + a * b`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.fmuladd", [args[1], args[2], args[0]])

    return running(running, running, running), emit


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """`a + b`."""
    return a(a, a), lambda _context, builder, _signature, args: builder.fadd(*args)


@intrinsic
def distance(_: Any, a: Any, b: Any) -> Any:
    """`abs(a - b)`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.fabs", [builder.fsub(*args)])

    return a(a, a), emit


@intrinsic
def add_if_less(_: Any, running: Any, amount: Any, a: Any, b: Any) -> Any:
    """`running + amount * (a < b)`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        less = builder.fcmp_ordered("<", args[2], args[3])
        return builder.fadd(args[0], builder.select(less, args[1], args[1].type(None)))

    return running(running, running, running, running), emit
