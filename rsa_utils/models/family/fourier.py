"""Filter small maps in the Fourier domain, where the cost does not grow with the kernel."""

from collections.abc import Callable
from functools import partial

import torch


def fourier_filtering(kernels: torch.Tensor, width: int) -> Callable[[torch.Tensor], torch.Tensor]:
    """The same as `conv2d` without padding, as one product for each frequency.

    On maps this small, transforms are fastest as products with real matrices, channels last.
    """
    count, channels, size, _ = kernels.shape
    kept, half = width - size + 1, width // 2 + 1
    waves = torch.fft.fft(torch.eye(width, device=kernels.device))
    mirrored = torch.where(2 * torch.arange(half, device=kernels.device) % width == 0, 1, 2)
    down = _as_real(waves[:half])[:, :width]
    across = _as_real(waves)
    back_across = _as_real(waves[:kept].conj(), rows_paired=False, columns_paired=True)
    back_down = _as_real(waves[:kept, :half].conj() * mirrored / width**2, False, True)[:kept]
    spectra = torch.einsum("fr,gs,kcrs->fgkc", waves[:half, :size], waves[:, :size], kernels + 0j)
    products = _as_real(spectra.flatten(0, 1).conj(), rows_paired=False).mT.contiguous()

    def apply(x: torch.Tensor) -> torch.Tensor:
        images = len(x)
        x = down @ x.permute(0, 2, 3, 1).flatten(2)
        x = across @ x.view(-1, 2 * width, channels)
        x = (x.view(images, half * width, -1).transpose(0, 1) @ products).transpose(0, 1)
        x = back_across @ x.reshape(-1, 2 * width, count)
        x = back_down @ x.view(images, 2 * half, -1)
        return x.view(images, kept, kept, count).permute(0, 3, 1, 2)

    return apply


def _as_real(
    matrix: torch.Tensor, rows_paired: bool = True, columns_paired: bool = False
) -> torch.Tensor:
    """The real matrix with a complex one's effect.

    A vector's real and imaginary parts alternate if they are paired, and else the real come first.
    """
    blocks = [[matrix.real, -matrix.imag], [matrix.imag, matrix.real]]
    stack_columns = partial(torch.stack, dim=-1 if columns_paired else -2)
    rows = [stack_columns(pair).flatten(-2) for pair in blocks]
    return torch.stack(rows, dim=-2 if rows_paired else -3).flatten(-3, -2)
