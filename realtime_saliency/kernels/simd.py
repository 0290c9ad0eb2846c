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
REGISTERS = 12  # for running sums; AVX2 has four more, for their terms
_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_WORD = ir.IntType(64)


class _RegisterType(types.Type):
    llvm_type: ir.VectorType


@register_model(_RegisterType)
class _RegisterModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _RegisterType) -> None:
        super().__init__(manager, numba_type, numba_type.llvm_type)


def register_type(name: str, llvm_type: ir.VectorType) -> Any:
    """Numba's type for a register."""
    numba_type = _RegisterType(name)
    numba_type.llvm_type = llvm_type
    return numba_type


_VECTOR = register_type("Vector", _REGISTER)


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


def registers() -> Floats:
    """Room for `REGISTERS` vectors. Indexed only in short, constant loops, it needs no memory."""
    return np.empty(REGISTERS * LANES, np.float32)


def store_word(array: Image, index: int, word: np.uint64) -> None:
    """Write eight bytes at once, at any alignment."""
    array.reshape(-1)[index : index + 8] = np.frombuffer(word.tobytes(), np.uint8)


def compiles(function: Callable[..., Any], returns: Any, *takes: Any) -> Callable[..., Any]:
    """Decorates what writes LLVM's instructions for a call of `function`."""
    if not takes:
        type_callable(function)(lambda _: lambda: returns)
    elif len(takes) == 1:
        type_callable(function)(lambda _: lambda a: returns)
    elif len(takes) == 2:
        type_callable(function)(lambda _: lambda a, b: returns)
    else:
        type_callable(function)(lambda _: lambda a, b, c: returns)
    return lower_builtin(function, *takes)


def address(
    context: Any, builder: Any, signature: Any, args: Any, item: Any, dtype: Any = types.float32
) -> Any:
    """A pointer to an `item` in the array of `dtype` that is the first argument, at the second."""
    kind = signature.args[0]
    if kind.dtype != dtype or kind.layout != "C":
        raise TypeError(f"expected a C-contiguous array of {dtype}, got {kind}")
    array = context.make_array(kind)(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        span = 8 * context.get_abi_sizeof(item) // dtype.bitwidth
        for end in (index, builder.add(index, index.type(span - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index], inbounds=True), item.as_pointer())


def spread(builder: Any, scalar: Any, register: ir.VectorType = _REGISTER) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(register(ir.Undefined), scalar, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, register.count)(None))


@compiles(load, _VECTOR, types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(address(context, builder, signature, args, _REGISTER), align=4)


@compiles(store, types.none, types.Array, types.Integer, _VECTOR)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], address(context, builder, signature, args, _REGISTER), align=4)
    return context.get_dummy_value()


@compiles(registers, types.float32[::1])
def _registers(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    room = cgutils.alloca_once(builder, ir.ArrayType(_REGISTER, REGISTERS))
    array = context.make_array(signature.return_type)(context, builder)
    size, step = (context.get_constant(types.intp, each) for each in (REGISTERS * LANES, 4))
    data = builder.bitcast(room, ir.FloatType().as_pointer())
    context.populate_array(
        array, data=data, shape=[size], strides=[step], itemsize=step, meminfo=None
    )
    return array._getvalue()


@compiles(store_word, types.none, types.Array, types.Integer, types.uint64)
def _store_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], address(context, builder, signature, args, _WORD, types.uint8), align=1)
    return context.get_dummy_value()


@compiles(broadcast, _VECTOR, types.Array, types.Integer)
def _broadcast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return spread(builder, builder.load(address(context, builder, signature, args, ir.FloatType())))


@compiles(fill, _VECTOR, types.Float)
def _fill(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return spread(builder, context.cast(builder, args[0], signature.args[0], types.float32))


@compiles(multiply_add, _VECTOR, _VECTOR, _VECTOR, _VECTOR)
def _multiply_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    product = builder.fmul(args[0], args[1], flags=["contract"])
    return builder.fadd(product, args[2], flags=["contract"])


@compiles(clip, _VECTOR, _VECTOR, _VECTOR, _VECTOR)
def _clip(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector, low, high = args
    vector = builder.select(builder.fcmp_ordered(">", vector, low), vector, low)
    return builder.select(builder.fcmp_ordered("<", vector, high), vector, high)
