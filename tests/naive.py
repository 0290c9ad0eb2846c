"""Each equation in plain NumPy and SciPy, as the papers write it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from realtime_saliency.models.weights import SHIPPED


def shipped(model):
    with np.load(SHIPPED / f"{model}.npz") as file:
        return {name: file[name].astype(float) for name in file if name != "model"}


def area_average(image, size):
    def shares(before, after):
        edges = np.arange(after + 1) * before / after
        pixel = np.arange(before)
        overlap = np.minimum(edges[1:, None], pixel + 1) - np.maximum(edges[:-1, None], pixel)
        return overlap.clip(0) * after / before

    rows = np.tensordot(shares(image.shape[0], size[1]), image, 1)
    return np.einsum("xw,ywc->yxc", shares(image.shape[1], size[0]), rows)


def bilinear(values, size):
    zoom = size[1] / values.shape[0], size[0] / values.shape[1]
    return ndimage.zoom(values.astype(float), zoom, order=1, mode="nearest", grid_mode=True)


def gaussian(values, deviation):
    return ndimage.gaussian_filter(values, deviation, mode="reflect")


def sign(coefficients):
    return np.sign(coefficients) * (np.abs(coefficients) > 0.1)


def pulse(channel):
    return np.abs(fft.idctn(sign(fft.dctn(channel, norm="ortho")), norm="ortho"))


def broad_channels(image):
    b, g, r = image.astype(float).transpose(2, 0, 1)
    colours = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2
    return [(r + g + b) / 3, *(np.maximum(colour, 0) for colour in colours)]


def pct(channels, pulse=pulse):
    combined = sum(channel.max() * pulse(channel) for channel in channels)
    return gaussian(combined**2, 0.04 * max(combined.shape))


def pca_pulse(channel):
    basis = shipped("pulsed-pca")["basis"]
    return np.abs(sign(basis @ (channel - channel.mean()).ravel()) @ basis).reshape(channel.shape)


def phase_model(parts, expected=lambda amplitude: amplitude):
    spectra = [fft.fft2(part) for part in parts]
    amplitude = np.sqrt(sum(np.abs(spectrum) ** 2 for spectrum in spectra))
    energy = sum(np.abs(fft.ifft2(spectrum / expected(amplitude))) ** 2 for spectrum in spectra)
    return gaussian(energy, 0.04 * max(energy.shape))


def sr(image):
    def smoothed(amplitude):
        return np.exp(ndimage.uniform_filter(np.log(amplitude), 3, mode="wrap"))

    return phase_model(broad_channels(image)[:1], smoothed)


def pft(image):
    return phase_model(broad_channels(image)[:1])


def pqft(image, motion=0):
    b, g, r = image.astype(float).transpose(2, 0, 1)
    red, green, blue = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2
    yellow = (r + g) / 2 - np.abs(r - g) / 2 - b
    return phase_model([motion + 1j * (red - green), blue - yellow + 1j * (r + g + b) / 3])


def opponent_channels(image):
    b, g, r = np.moveaxis(image.astype(float), -1, 0)
    return [r + g + b, r - g, b - (r + g) / 2 - np.minimum(r, g) / 2]


def sun_dog(image):
    known, side = shipped("sun-dog"), max(image.shape[:2])
    features = [
        gaussian(channel, s / 2**0.5) - gaussian(channel, 1.6 * s / 2**0.5)
        for s in np.array([4, 8, 16, 32]) * side / 681
        for channel in opponent_channels(image)
    ]
    rarity = (np.abs(np.stack(features, -1) / known["sigma"]) ** known["theta"]).sum(-1)
    return gaussian(rarity, 0.03 * side)


def sun_ica(image):
    known = shipped("sun-ica")
    padded = np.pad(image / max(image.std(), 8), ((5, 5), (5, 5), (0, 0)), "symmetric")
    patches = sliding_window_view(padded, (11, 11, 3)).reshape(*image.shape[:2], -1)
    responses = (patches - patches.mean(-1, keepdims=True)) @ known["filters"]
    rarity = (np.abs(responses / known["sigma"]) ** known["theta"]).sum(-1)
    return gaussian(rarity, 0.02 * max(rarity.shape))


def activate(x, activation):
    gate = np.clip(x / 6 + 0.5, 0, 1)
    return [x, np.maximum(x, 0), x * gate, gate][activation]


def convolve(image, weights, bias, side, stride, activation, depthwise, margin):
    windows = sliding_window_view(image, (side, side, image.shape[2]))[::stride, ::stride]
    patches = windows.reshape(*windows.shape[:2], len(weights), -1)
    sums = (patches * weights).sum(axis=2) if depthwise else patches[..., 0] @ weights
    return np.pad(activate(sums + bias, activation), ((margin, margin), (margin, margin), (0, 0)))


def roc_area(positives, negatives):
    difference = np.subtract.outer(positives, negatives.ravel())
    return ((difference > 0) + 0.5 * (difference == 0)).mean()
