"""A power function made of arithmetic alone, so that loops over it vectorise."""

import numpy as np

from .jit import helper

f32, i32 = np.float32, np.int32


@helper
def power(base: np.float32, exponent: np.float32) -> np.float32:
    """`abs(base) ** exponent` for a positive exponent, within 0.1%."""
    bits = i32(f32(abs(base) + f32(1e-20)).view(i32))
    m = i32((bits & 0x7FFFFF) | 0x3F800000).view(f32) - f32(1)
    # Least-squares polynomials for log2(1 + m) and 2^r on [0, 1).
    fraction = m * (f32(1.438543) + m * (f32(-0.678052) + m * (f32(0.323571) + m * f32(-0.084249))))
    logarithm = exponent * (f32(i32(bits >> 23)) - f32(127) + fraction)
    logarithm = min(max(logarithm, f32(-60)), f32(60)) + f32(127)
    whole = i32(logarithm)
    r = logarithm - f32(whole)
    scale = i32(whole << 23).view(f32)
    return scale * (f32(1) + r * (f32(0.695432) + r * (f32(0.226933) + r * f32(0.077387))))
