"""OpenCV, with the remedy for a machine that lacks the system libraries it links to."""

import os

from ..errors import SaliencyError

# With them, Windows takes many seconds to open some cameras.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

try:
    import cv2
except ImportError as error:
    raise SaliencyError(
        f"OpenCV cannot load: {error}\n"
        "Run `apt-get install libgl1 libglib2.0-0`, or on a server "
        "`pip uninstall -y opencv-python && pip install opencv-python-headless`"
    ) from error

__all__ = ["cv2"]
