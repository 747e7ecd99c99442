"""Steps that the control models share."""

from collections.abc import Callable

import numpy as np
import torch
from PIL import Image

from rsa_utils.data.images import Images


def grey_square(image: np.ndarray, size: int) -> np.ndarray:
    """A uint8 image as grey levels from 0 to 1, (size, size) float32."""
    grey = Image.fromarray(image).convert("F").resize((size, size), Image.Resampling.BILINEAR)
    return np.asarray(grey) / np.float32(255)


def map_batches(
    model: Callable[[torch.Tensor], torch.Tensor], images: Images, size: int, batch: int
) -> np.ndarray:
    """Apply `model` to grey batches (image, 1, size, size), and flatten to (image, unit)."""
    features = np.empty((0, 0), dtype=np.float32)
    for start in range(0, len(images), batch):
        rows = range(start, min(start + batch, len(images)))
        grey = np.stack([grey_square(images[row], size) for row in rows])
        output = model(torch.from_numpy(grey)[:, None]).flatten(1).numpy()
        if start == 0:
            features = np.empty((len(images), output.shape[1]), dtype=np.float32)
        features[start : rows.stop] = output
    return features


def gabor_bank(
    size: int, period: float, orientations: int, width: float, aspect: float = 1, phase: float = 0
) -> torch.Tensor:
    """Gabor filters (orientation, size, size), each with zero mean and unit length.

    The first prefers vertical stripes. `width` is the envelope's standard deviation across the
    stripes; along them it is ``width / aspect``.
    """
    y, x = np.mgrid[:size, :size] - size // 2
    angle = np.arange(orientations)[:, None, None] * np.pi / orientations
    across, along = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    envelope = np.exp(-(across**2 + (aspect * along) ** 2) / (2 * width**2))
    bank = envelope * np.cos(2 * np.pi * across / period + phase)
    bank -= bank.mean(axis=(1, 2), keepdims=True)
    return torch.from_numpy(bank / np.linalg.norm(bank, axis=(1, 2), keepdims=True)).float()


def window_distances(size: int, windows: int) -> torch.Tensor:
    """How far each of `size` pixels is from each of the evenly spread centres: (window, pixel).

    Weights ``W`` made from these pool a map as ``W @ map @ W.T``, which is far quicker than a
    sliding window.
    """
    centres = (torch.arange(windows) + 0.5) * size / windows - 0.5
    return (torch.arange(size) - centres[:, None]).abs()
