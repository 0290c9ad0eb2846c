"""PyAV, always loaded after OpenCV.

Both wheels bundle X libraries under the same names. In the other order, `cv2.imshow` hangs for
ever on Linux, in the user's own code too.
"""

from . import opencv  # noqa: F401
from .macos import without_duplicate_class_warnings

with without_duplicate_class_warnings():
    import av
    import av.filter
    from av.video.reformatter import VideoReformatter

__all__ = ["VideoReformatter", "av"]
