"""The Fourier baselines: SR (Hou and Zhang 2007), PFT and PQFT (Guo, Ma and Zhang 2008)."""

import numpy as np

from ..core import Floats, Image, SaliencyModel, Size
from ..libraries.opencv import cv2
from .channels import broad_channels
from .motion import Motion
from .pct import NOISE_LEVEL, spread


class Pft(SaliencyModel):
    """S = Gaussian * |IFFT(F / |F|)|^2."""

    size: int | Size = 64

    def __call__(self, image: Image, time: float) -> Floats:
        spectra = [
            cv2.dft(plane, flags=cv2.DFT_COMPLEX_OUTPUT) for plane in self.parts(image, time)
        ]
        amplitude = np.sqrt(_energy(spectra))
        floor = NOISE_LEVEL * amplitude.size**0.5
        gain = (amplitude > floor) / self.expected(np.maximum(amplitude, floor))
        gains = cv2.merge([gain, gain])
        return spread(_energy([cv2.idft(spectrum * gains) for spectrum in spectra]))

    def parts(self, image: Image, time: float) -> list[Floats]:
        """The planes to transform: real, or complex as two channels."""
        return [broad_channels(image, 1)[:, 0]]

    def expected(self, amplitude: Floats) -> Floats:
        return amplitude


class SpectralResidual(Pft):
    """As PFT, but the amplitude is divided by its geometric mean over 3x3 frequencies."""

    def expected(self, amplitude: Floats) -> Floats:
        wrapped = cv2.copyMakeBorder(np.log(amplitude), 1, 1, 1, 1, cv2.BORDER_WRAP)
        return np.exp(cv2.blur(wrapped, (3, 3))[1:-1, 1:-1])


class Pqft(Pft):
    """PFT of the quaternion M + RG i + BY j + I k, as its two complex halves."""

    def __init__(self) -> None:
        self._motion = Motion()

    def parts(self, image: Image, time: float) -> list[Floats]:
        b, g, r = cv2.split(image.astype(np.float32))
        intensity = (r + g + b) / 3
        red_green = 1.5 * (r - g)  # R - G, of the broadly tuned channels
        blue_yellow = 2 * b - (r + g) + np.abs(r - g) / 2  # B - Y
        motion = self._motion(intensity, time)
        return [cv2.merge([motion, red_green]), cv2.merge([blue_yellow, intensity])]

    def reset(self) -> None:
        self._motion.reset()


def _energy(halves: list[Floats]) -> Floats:
    squares = np.add.reduce(np.square(halves))
    return squares[..., 0] + squares[..., 1]
