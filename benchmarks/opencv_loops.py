"""What we compare with: OpenCV's spectral residual, in the loops that people write around it.

Needs opencv-contrib-python. As a script it annotates a file: opencv_loops.py INPUT OUTPUT.mp4
"""

import sys

import cv2
import numpy as np

SMALL = 64  # the size at which OpenCV's detector works
DETECTOR = cv2.saliency.StaticSaliencySpectralResidual_create()


def spectral_residual(frame: np.ndarray) -> np.ndarray:
    _, saliency = DETECTOR.computeSaliency(frame)
    return saliency


def usual_loop(frame: np.ndarray) -> np.ndarray:
    """Every step at the frame's own size."""
    saliency = spectral_residual(frame)
    blended = cv2.addWeighted(frame, 0.6, _colours(saliency), 0.4, 0)
    return _marked(blended, saliency)


def tuned_loop(frame: np.ndarray) -> np.ndarray:
    """Small wherever it can be, and in place."""
    saliency = spectral_residual(cv2.resize(frame, (SMALL, SMALL)))
    colours = cv2.resize(_colours(saliency), frame.shape[1::-1])
    cv2.addWeighted(frame, 0.6, colours, 0.4, 0, frame)
    return _marked(frame, saliency)


def _colours(saliency: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap((255 * saliency).astype(np.uint8), cv2.COLORMAP_INFERNO)


def _marked(frame: np.ndarray, saliency: np.ndarray) -> np.ndarray:
    *_, (column, row) = cv2.minMaxLoc(saliency)
    x = column * frame.shape[1] // saliency.shape[1]
    y = row * frame.shape[0] // saliency.shape[0]
    return cv2.circle(frame, (x, y), 12, (255, 255, 255), 2)


if __name__ == "__main__":
    reader, writer = cv2.VideoCapture(sys.argv[1]), None
    while True:
        has_frame, frame = reader.read()
        if not has_frame:
            break
        codec, fps = cv2.VideoWriter.fourcc(*"mp4v"), reader.get(cv2.CAP_PROP_FPS)
        writer = writer or cv2.VideoWriter(sys.argv[2], codec, fps, frame.shape[1::-1])
        writer.write(usual_loop(frame))
    if writer:
        writer.release()
