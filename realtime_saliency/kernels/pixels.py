"""Bytes into four registers of float32 lanes and back, in the manner of `simd`.

The bytes are dealt out in turn, which takes only shifts. Keeping their order would take shuffles.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types

from ..core import Image
from .simd import _REGISTER, _VECTOR, _WORD, LANES, Vector, _address, _compiles

Tile: TypeAlias = tuple[Vector, Vector, Vector, Vector]

TILE = 4 * LANES  # bytes
_TILE = types.UniTuple(_VECTOR, 4)
_WORDS = ir.VectorType(ir.IntType(32), LANES)


def load_tile(array: Image, index: int) -> Tile:
    a, b, c, d = array.reshape(-1)[index : index + TILE].reshape(-1, 4).T.astype(np.float32)
    return a, b, c, d


def store_tile(array: Image, index: int, tile: Tile) -> None:
    """Truncate values from 0 to under 256."""
    array.reshape(-1)[index : index + TILE] = np.column_stack(tile).reshape(-1)


def _words_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _address(context, builder, signature, args, TILE, _WORD)
    return builder.bitcast(address, _WORDS.as_pointer())


@_compiles(load_tile, _TILE, types.Array, types.Integer)
def _load_tile(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    words = builder.load(_words_at(context, builder, signature, args), align=1)
    shifted = (builder.lshr(words, _WORDS([8 * part] * LANES)) for part in range(4))
    parts = (builder.and_(each, _WORDS([255] * LANES)) for each in shifted)
    return context.make_tuple(builder, _TILE, [builder.sitofp(each, _REGISTER) for each in parts])


@_compiles(store_tile, types.none, types.Array, types.Integer, _TILE)
def _store_tile(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    words = _WORDS(None)
    for part in range(4):
        values = builder.fptosi(builder.extract_value(args[2], part), _WORDS)
        words = builder.or_(words, builder.shl(values, _WORDS([8 * part] * LANES)))
    builder.store(words, _words_at(context, builder, signature, args), align=1)
    return context.get_dummy_value()
