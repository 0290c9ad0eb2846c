"""Numerical building blocks that know nothing about saliency."""

import numpy as np

# glibc keeps freed memory only up to the size of the largest block yet freed. Without this one, it
# returns each frame's scratch arrays to the system, and faulting them in again adds half the time.
np.empty(1 << 24, np.uint8)
