"""A register of 16-bit words, in the manner of `simd`. Its operators are NumPy's, and wrap around.

Each word holds two bytes of a picture, which a mask and a shift take apart. Keeping the bytes in
order would take shuffles.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from ..core import Image
from .simd import LANES, address, compiles, register_type, spread

Words: TypeAlias = NDArray[Any]  # of uint16, which NumPy's hints lose in arithmetic

BYTES = 4 * LANES  # in a register
_REGISTER = ir.VectorType(ir.IntType(16), BYTES // 2)
_WORDS = register_type("Words", _REGISTER)


def load_words(array: Image, index: int) -> Words:
    return array.reshape(-1)[index : index + BYTES].view(np.uint16).copy()


def store_words(array: Image, index: int, words: Words) -> None:
    array.reshape(-1)[index : index + BYTES] = words.view(np.uint8)


def multiply_high(left: Words, right: Words) -> Words:
    """The product's upper 16 bits, as if `right` were a share of 1."""
    return (left.astype(np.uint32) * right >> 16).astype(np.uint16)


@compiles(load_words, _WORDS, types.Array, types.Integer)
def _load_words(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(address(context, builder, signature, args, _REGISTER, types.uint8), align=1)


@compiles(store_words, types.none, types.Array, types.Integer, _WORDS)
def _store_words(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target = address(context, builder, signature, args, _REGISTER, types.uint8)
    builder.store(args[2], target, align=1)
    return context.get_dummy_value()


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    wide = ir.VectorType(ir.IntType(32), _REGISTER.count)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide([16] * wide.count)), _REGISTER)


def _define(operation: Any, build: Any) -> None:
    """For words on the left, and words or a whole number on the right."""
    type_callable(operation)(lambda _: lambda left, right: _WORDS if left == _WORDS else None)

    @lower_builtin(operation, _WORDS, _WORDS)
    @lower_builtin(operation, _WORDS, types.Integer)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if signature.args[1] != _WORDS:
            number = context.cast(builder, right, signature.args[1], types.uint16)
            right = spread(builder, number, _REGISTER)
        return build(builder, left, right)


_define(multiply_high, _high_product)
_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
