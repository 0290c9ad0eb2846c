"""A register of float32 lanes, for the loops whose sums must stay out of memory.

LLVM vectorises plain loops well, but will not keep a tile of a matrix product in registers. Each
function here says in NumPy what it means, and compiles to one portable vector instruction.
Arrays are C-contiguous, and indexed as if flat. Numba's bounds checks apply.
"""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import lower_builtin, models, register_model, type_callable

from ..core import Floats, Image

Vector: TypeAlias = Floats


def _lanes() -> int:
    """Fit the processor that Numba compiles for, which its settings can make a lesser one."""
    # LLVM splits a vector that is too wide, so tests can ask for either width on any machine.
    if (asked := os.environ.get("REALTIME_SALIENCY_LANES")) in ("8", "16"):
        return int(asked)
    features = config.CPU_FEATURES
    if features is None:
        features = codegen.get_host_cpu_features()
    return 16 if "+avx512f" in features else 8


LANES = _lanes()
_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_WORD = ir.IntType(64)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _REGISTER)


_VECTOR = _VectorType("Vector")


def load(array: Floats, index: int) -> Vector:
    return array.reshape(-1)[index : index + LANES].copy()


def store(array: Floats, index: int, vector: Vector) -> None:
    array.reshape(-1)[index : index + LANES] = vector


def broadcast(array: Floats, index: int) -> Vector:
    return fill(float(array.flat[index]))


def fill(value: float) -> Vector:
    return np.full(LANES, value, np.float32)


def multiply_add(a: Vector, b: Vector, c: Vector) -> Vector:
    return a * b + c


def clip(vector: Vector, low: Vector, high: Vector) -> Vector:
    return np.clip(vector, low, high)


def store_word(array: Image, index: int, word: np.uint64) -> None:
    """Write eight bytes at once, at any alignment."""
    array[index : index + 8] = np.frombuffer(word.tobytes(), np.uint8)


def _compiles(function: Callable[..., Any], returns: Any, *takes: Any) -> Callable[..., Any]:
    if len(takes) == 1:
        type_callable(function)(lambda _: lambda a: returns)
    elif len(takes) == 2:
        type_callable(function)(lambda _: lambda a, b: returns)
    else:
        type_callable(function)(lambda _: lambda a, b, c: returns)
    return lower_builtin(function, *takes)


def _address(context: Any, builder: Any, signature: Any, args: Any, span: int, item: Any) -> Any:
    """A pointer to the `item` that covers `span` elements from an array's index."""
    kind, dtype = signature.args[0], types.uint8 if item == _WORD else types.float32
    if kind.dtype != dtype or kind.layout != "C":
        raise TypeError(f"expected a C-contiguous array of {dtype}, got {kind}")
    array = context.make_array(kind)(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(span - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index], inbounds=True), item.as_pointer())


def _spread(builder: Any, scalar: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(_REGISTER(ir.Undefined), scalar, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, LANES)(None))


@_compiles(load, _VECTOR, types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, LANES, _REGISTER), align=4)


@_compiles(store, types.none, types.Array, types.Integer, _VECTOR)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _address(context, builder, signature, args, LANES, _REGISTER), align=4)
    return context.get_dummy_value()


@_compiles(store_word, types.none, types.Array, types.Integer, types.uint64)
def _store_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _address(context, builder, signature, args, 8, _WORD), align=1)
    return context.get_dummy_value()


@_compiles(broadcast, _VECTOR, types.Array, types.Integer)
def _broadcast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _address(context, builder, signature, args, 1, ir.FloatType())
    return _spread(builder, builder.load(address))


@_compiles(fill, _VECTOR, types.Float)
def _fill(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _spread(builder, context.cast(builder, args[0], signature.args[0], types.float32))


@_compiles(multiply_add, _VECTOR, _VECTOR, _VECTOR, _VECTOR)
def _multiply_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    product = builder.fmul(args[0], args[1], flags=["contract"])
    return builder.fadd(product, args[2], flags=["contract"])


@_compiles(clip, _VECTOR, _VECTOR, _VECTOR, _VECTOR)
def _clip(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector, low, high = args
    vector = builder.select(builder.fcmp_ordered(">", vector, low), vector, low)
    return builder.select(builder.fcmp_ordered("<", vector, high), vector, high)
