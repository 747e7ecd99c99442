"""A network small enough to train in seconds, for the primer and the example study."""

from collections import OrderedDict

import numpy as np
import torch
from torch import nn

from rsa_utils.models.catalogue import IMAGENET_MEAN, IMAGENET_STD


def small_network(classes: int = 4) -> nn.Module:
    """Three convolutional stages that each halve the image, and a linear classifier."""

    def stage(inputs: int, outputs: int) -> nn.Module:
        convolution = nn.Conv2d(inputs, outputs, kernel_size=4, stride=2, padding=1)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())

    pool = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
    layers = {"conv1": stage(3, 12), "conv2": stage(12, 24), "conv3": stage(24, 32), "pool": pool}
    return nn.Sequential(OrderedDict(layers, classifier=nn.Linear(32, classes)))


def train_small_network(
    images: np.ndarray, labels: np.ndarray, epochs: int = 8, seed: int = 0
) -> nn.Module:
    """Train `small_network` to give uint8 `images` (image, row, column, colour) their `labels`."""
    classes, codes = np.unique(labels, return_inverse=True)
    inputs, targets = _as_inputs(images), torch.as_tensor(codes)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        module = small_network(len(classes))
        batches = [batch for _ in range(epochs) for batch in torch.randperm(len(inputs)).split(32)]
    optimiser = torch.optim.Adam(module.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=len(batches))
    for batch in batches:
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(inputs[batch]), targets[batch]).backward()
        optimiser.step()
        schedule.step()
    return module.eval()


def accuracy(module: nn.Module, images: np.ndarray, labels: np.ndarray) -> float:
    """The share of `images` whose largest output is their label's, with labels in sorted order."""
    with torch.no_grad():
        guesses = module(_as_inputs(images)).argmax(dim=1).numpy()
    return float(np.mean(np.unique(labels)[guesses] == labels))


def _as_inputs(images: np.ndarray) -> torch.Tensor:
    """Normalise as `Network` does by default, so that it can take the module as it is."""
    scaled = (images / 255 - IMAGENET_MEAN) / IMAGENET_STD
    return torch.as_tensor(scaled, dtype=torch.float32).permute(0, 3, 1, 2)
