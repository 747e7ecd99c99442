"""Build a network from its architecture, and pass images through it."""

import numpy as np
import torch
from PIL import Image

from rsa_utils.data.images import Images
from rsa_utils.models.family import operations
from rsa_utils.models.family.architecture import Architecture, Layer
from rsa_utils.models.family.operations import Operation

CPU_BATCH, GPU_BATCH = 32, 256  # on a CPU, larger batches would leave the cache
ROUNDING = 1e-4


def grey_images(images: Images, size: int) -> np.ndarray:
    """Any uint8 images as the family sees them: grey, square and uint8 (image, size, size)."""
    greys = (Image.fromarray(image).convert("L") for image in images)
    return np.array([grey.resize((size, size), Image.Resampling.BICUBIC) for grey in greys])


def build_layer(layer: Layer, channels: int, width: int, device: str) -> Operation:
    """One layer, for input of `channels` maps that are `width` wide."""
    kernels = torch.from_numpy(operations.draw_kernels(layer.filter, channels)).to(device)
    apply_filters = operations.filtering(kernels, width)

    def forward(x: torch.Tensor) -> torch.Tensor:
        x = operations.threshold(apply_filters(x), layer.threshold)
        return operations.normalise(operations.pool(x, layer.pool), layer.normalise)

    return forward


def build_network(architecture: Architecture, image_size: int, device: str) -> Operation:
    """A function from uint8 images (image, row, column) to the maps of the last layer."""
    widths = [image_size, *architecture.widths(image_size)]
    channels = [1, *(layer.filter.count for layer in architecture.layers)]
    layers = [
        build_layer(*arguments, device)
        for arguments in zip(architecture.layers, channels, widths, strict=False)
    ]

    def forward(images: torch.Tensor) -> torch.Tensor:
        x = operations.normalise(images[:, None] / 255, architecture.input)
        for layer in layers:
            x = layer(x)
        return x

    return forward


def in_batches(forward: Operation, inputs: np.ndarray, device: str) -> np.ndarray:
    """`forward` of all inputs, a few at a time, so that only the result takes much memory."""
    step = CPU_BATCH if device == "cpu" else GPU_BATCH
    # CUDA would otherwise convolve with three decimal digits, which thresholds then amplify.
    with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for start in range(0, len(inputs), step):
            maps = forward(torch.tensor(inputs[start : start + step], device=device))
            if start == 0:
                result = torch.empty(len(inputs), *maps.shape[1:])
            result[start : start + step] = maps
    return result.numpy()


def respond(architecture: Architecture, images: np.ndarray, device: str = "cpu") -> np.ndarray:
    """The last layer's float32 maps (image, channel, row, column) for `grey_images`.

    >>> images = np.random.default_rng(0).integers(256, size=(5, 64, 64), dtype=np.uint8)
    >>> respond(Architecture(layers=[Layer(), Layer()]), images).shape
    (5, 32, 13, 13)
    """
    return in_batches(build_network(architecture, images.shape[-1], device), images, device)


def is_degenerate(maps: np.ndarray) -> bool:
    """Whether responses (image, ...) overflow, or differ between images by rounding error alone."""
    highest, lowest = maps.max(axis=0).astype(float), maps.min(axis=0).astype(float)
    if not (np.isfinite(highest).all() and np.isfinite(lowest).all()):
        return True
    return bool(np.linalg.norm(highest - lowest) <= ROUNDING * np.linalg.norm(highest))
