"""A network of the family as plain, checked settings. Its weights follow from them."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rsa_utils.errors import InputError
from rsa_utils.validation import Settings

POOL_STRIDE = 2


def _odd(size: int) -> int:
    if size % 2 == 0:
        raise ValueError(f"a window needs a centre, so its size must be odd, not {size}")
    return size


type Window = Annotated[int, Field(ge=1, le=15), AfterValidator(_odd)]


class Filter(Settings):
    """`count` random kernels, whose weights sum to `mean` and scatter with norm `spread`."""

    size: Window = 5
    count: int = Field(default=32, ge=1, le=1250)
    mean: float = 0
    spread: float = Field(default=1, gt=0)
    seed: int = Field(default=0, ge=0)


class Threshold(Settings):
    """Clip below at `lower` and above at `upper`. None leaves that side open."""

    lower: float | None = 0
    upper: float | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.lower is not None and self.upper is not None and self.lower >= self.upper:
            raise ValueError(f"lower ({self.lower}) must be below upper ({self.upper})")
        return self


class Pool(Settings):
    """The p-norm over a window: a sum at `exponent` 1, nearly a maximum at 10."""

    size: Window = 3
    exponent: float = Field(default=2, ge=1, le=100)


class Normalise(Settings):
    """Divide by the norm over a window and all channels, where `gain` * norm >= `threshold`."""

    size: Window = 3
    centred: bool = False
    gain: float = Field(default=1, gt=0)
    threshold: float = Field(default=1, gt=0)


class Layer(Settings):
    """The four operations, in the order in which they are applied."""

    filter: Filter = Filter()
    threshold: Threshold = Threshold()
    pool: Pool = Pool()
    normalise: Normalise = Normalise()


class Architecture(Settings):
    """A normalisation of the image, then one to three layers."""

    input: Normalise = Normalise()
    layers: tuple[Layer, ...] = Field(min_length=1, max_length=3)

    def widths(self, image_size: int) -> list[int]:
        """The width of each layer's output. Filters are not padded; pooling halves the map.

        >>> Architecture(layers=[Layer(), Layer()]).widths(64)
        [30, 13]
        """
        widths = [image_size]
        for number, layer in enumerate(self.layers, 1):
            if layer.filter.size > widths[-1]:
                raise InputError(
                    f"This architecture is impossible on {image_size} px images: the filters of "
                    f"layer {number} are {layer.filter.size} wide, but its input is only "
                    f"{widths[-1]} wide. Use larger images, smaller filters or fewer layers."
                )
            widths.append((widths[-1] - layer.filter.size) // POOL_STRIDE + 1)
        return widths[1:]
