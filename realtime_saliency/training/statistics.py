"""The statistics of a folder of pictures, for SUN and pulsed PCA. No gaze is needed."""

import logging
import warnings
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from ..core import Floats, Image
from ..errors import InputError
from ..libraries.extras import require_extra
from ..libraries.opencv import cv2
from ..models import pca, sun
from ..models.channels import broad_channels, opponent_channels
from ..pictures.planes import wrap
from ..pictures.shrink import shrink_to_fit
from ..pictures.stills import read_still
from ..progress import progress_bar
from ..sources.folders import media_files
from .job import Job

_log = logging.getLogger(__name__)

MAX_PICTURES = 2000  # A larger folder is sampled.
_SIDE = 256
_ICA_SIDE = 170
_PATCHES = 50_000
_ICA_ROUNDS = 200
_CROPS, _CROPS_AT_ONCE = 100_000, 2000
_SENSOR_NOISE = 0.5  # grey levels. Dithering gives grey or synthetic pictures a full rank.


def train_statistics(job: Job) -> dict[str, Any]:
    model, folders, progress = job.model, job.data, job.progress
    random = np.random.default_rng(job.seed)
    paths = [
        path for folder in folders for path in media_files(folder, pictures_only=True, deep=True)
    ]
    pictures = []
    for index in progress_bar(progress, "reading", random.permutation(len(paths))[:MAX_PICTURES]):
        pictures.append(shrink_to_fit(wrap(read_still(paths[index])), _SIDE))
    if not any(np.ptp(picture, axis=(0, 1)).any() for picture in pictures):
        raise InputError("every picture is blank, so there is nothing to learn")
    _log.info("Fitting %s to %d pictures.", model, len(pictures))
    return {"sun-dog": _fit_dog, "sun-ica": _fit_ica, "pulsed-pca": _fit_pca}[model](
        pictures, random, progress
    )


def fit_generalised_gaussian(values: Floats) -> tuple[float, float]:
    """The maximum-likelihood (sigma, theta) of p(f) ~ exp(-|f / sigma|^theta)."""
    logs = np.log(np.abs(values.astype(np.float64)) + 1e-12)

    def log_sigma(theta: float) -> float:
        return np.log(theta * np.exp(theta * logs).mean()) / theta

    def cost(theta: float) -> float:
        return log_sigma(theta) + gammaln(1 + 1 / theta) + 1 / theta

    theta = minimize_scalar(cost, bounds=(0.3, 3), options={"xatol": 1e-3}).x
    return float(np.exp(log_sigma(theta))), float(theta)


def _fit_each(features: Floats, progress: bool, prefix: str = "") -> dict[str, Any]:
    fits = [fit_generalised_gaussian(f) for f in progress_bar(progress, "fitting", features)]
    sigma, theta = np.array(fits, np.float32).T
    return {f"{prefix}sigma": sigma, f"{prefix}theta": theta}


def _dithered(values: Any, random: np.random.Generator, level: float = _SENSOR_NOISE) -> Floats:
    return values + level * random.standard_normal(values.shape, np.float32)


def _fit_dog(pictures: list[Image], random: np.random.Generator, progress: bool) -> dict[str, Any]:
    def samples(extract: Any) -> Floats:
        stacks = (extract(shrink_to_fit(wrap(picture), sun.SunDog.size)) for picture in pictures)
        rows = [stack.transpose(1, 0, 2).reshape(stack.shape[1], -1) for stack in stacks]
        return np.hstack([row[:, :: 1 + len(pictures) // 100] for row in rows])

    colours = _dithered(samples(opponent_channels), random)
    mean = np.median(colours, axis=1)
    return {
        **_fit_each(_dithered(samples(sun.dog_features), random, _SENSOR_NOISE / 20), progress),
        **_fit_each(colours - mean[:, None], progress, "colour_"),
        "colour_mean": mean,
    }


def _fit_ica(pictures: list[Image], random: np.random.Generator, progress: bool) -> dict[str, Any]:
    require_extra("train", "sklearn")
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    each, samples = -(-_PATCHES // len(pictures)), []
    for picture in pictures:
        values = sun.standardised(shrink_to_fit(wrap(picture), _ICA_SIDE))
        windows = sliding_window_view(values, (sun.PATCH, sun.PATCH, 3))
        y, x = (random.integers(side, size=each) for side in windows.shape[:2])
        samples.append(windows[y, x].reshape(each, -1))
    patches = _dithered(np.vstack(samples), random, _SENSOR_NOISE / 100)
    patches -= patches.mean(axis=1, keepdims=True)

    with progress_bar(progress, "FastICA", total=_ICA_ROUNDS) as bar, warnings.catch_warnings():
        # With hundreds of components, the last few never settle; the filters are good long before.
        warnings.simplefilter("ignore", ConvergenceWarning)

        def log_cosh(x: Floats) -> tuple[Floats, Floats]:
            """FastICA's default contrast. It runs once a round, so it also moves the bar."""
            bar.update()
            slope = np.tanh(x, out=x)
            return slope, 1 - np.einsum("ij,ij->i", slope, slope) / x.shape[1]

        seed = int(random.integers(2**31))
        ica = FastICA(sun.ICA_FEATURES, fun=log_cosh, max_iter=_ICA_ROUNDS, random_state=seed)
        filters = ica.fit(patches).components_
    filters -= filters.mean(axis=1, keepdims=True)  # so that patches need no centring in use
    return {"filters": filters.T.astype(np.float32), **_fit_each(filters @ patches.T, progress)}


def _fit_pca(pictures: list[Image], random: np.random.Generator, progress: bool) -> dict[str, Any]:
    intensities = [broad_channels(picture, 1)[:, 0] for picture in pictures]
    covariance = np.zeros((pca.PIXELS, pca.PIXELS))
    for _ in progress_bar(progress, "fitting", range(0, _CROPS, _CROPS_AT_ONCE)):
        chosen = random.integers(len(intensities), size=_CROPS_AT_ONCE)
        crops = np.array([_crop(intensities[index], random) for index in chosen])
        covariance += crops.T @ crops
    vectors = np.linalg.eigh(covariance).eigenvectors
    return {"basis": vectors.T[::-1].astype(np.float16, order="C")}


def _crop(intensity: Floats, random: np.random.Generator) -> Floats:
    """Small, flipped crops make the statistics the same everywhere, as the paper assumes."""
    share = random.uniform(0.2, 0.6)
    height, width = (round(side * share) for side in intensity.shape)
    y, x = random.integers(np.subtract(intensity.shape, (height, width)) + 1)
    down, across = random.choice([-1, 1], 2)
    part = intensity[y : y + height, x : x + width][::down, ::across]
    crop = cv2.resize(part, pca.SIZE, interpolation=cv2.INTER_AREA).reshape(-1)
    return crop - crop.mean()
