"""Image files, read as a viewer shows them, and only when they are needed."""

import hashlib
import io
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import overload

import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageOps

from rsa_utils.errors import InputError
from rsa_utils.labels import IMAGE_ENDINGS, Rows, align, bare, repeated, some

# Each image is a uint8 array (height, width, 3) or (height, width).
type Images = Sequence[np.ndarray] | np.ndarray
type Colour = int | str | tuple[int, int, int]
type File = Path | zipfile.Path

GREY = 128


@dataclass(frozen=True)
class ImageFiles(Sequence[np.ndarray]):
    """A sequence of images that stay on disk. An item is a uint8 array (height, width, 3).

    `background` shows through transparent pixels: a grey level, a colour name or (r, g, b).
    """

    files: Sequence[File]
    background: Colour = GREY
    reading: str = ""  # how they were matched to rows

    def __len__(self) -> int:
        return len(self.files)

    @overload
    def __getitem__(self, index: int) -> np.ndarray: ...
    @overload
    def __getitem__(self, index: slice) -> ImageFiles: ...
    def __getitem__(self, index: int | slice) -> np.ndarray | ImageFiles:
        if isinstance(index, slice):
            return replace(self, files=self.files[index])
        return read_image(self.files[index], self.background)

    @property
    def labels(self) -> list[str]:
        """The files' names without their endings."""
        return [file.stem for file in self.files]

    def take(self, positions: Iterable[int]) -> ImageFiles:
        """The images at these positions."""
        return replace(self, files=[self.files[position] for position in positions])

    def matched_to(
        self, rows: Rows, names: tuple[str, str] = ("the images", "the rows")
    ) -> ImageFiles:
        """The images in the order of another's `rows`. See `align`."""
        twice = repeated([bare(file.name) for file in self.files])
        if twice and not isinstance(rows, int):
            raise InputError(f"Several image files are called {twice[0]!r}. Keep one of them.")
        match = align([file.name for file in self.files], rows, names, skip_row_numbers=True)
        taken = self.take(match.order)
        order = some([file.name for file in taken.files], 100)
        return replace(
            taken, reading=f"{len(self)} images, matched {match.how}, in the order {order}"
        )

    def digest(self) -> str:
        """A hash of the files' order, names and contents, and of the background."""
        hashes = [(file.name, hashlib.sha256(_read(file)).hexdigest()) for file in self.files]
        return hashlib.sha256(repr((hashes, self.background)).encode()).hexdigest()

    def check(self) -> None:
        """Read every file, so that a damaged one is named before any long work."""
        for file in self.files:
            read_image(file, self.background)


@dataclass(frozen=True)
class JoinedImages(Sequence[np.ndarray]):
    """Two sequences of images, one after the other. Neither is read or copied."""

    first: Images
    second: Images

    def __len__(self) -> int:
        return len(self.first) + len(self.second)

    def __getitem__(self, index: int) -> np.ndarray:  # type: ignore[override]
        index = range(len(self))[index]
        split = len(self.first)
        return self.first[index] if index < split else self.second[index - split]


def open_images(path: str | Path, background: Colour = GREY) -> ImageFiles:
    """The images in a folder or zip file and its subfolders, in natural order: 1, 2, 10.

    Hidden files and files of other kinds are ignored.
    """
    path = Path(path)
    found: dict[str, File]
    if path.is_dir():
        walk = os.walk(path, followlinks=True)
        inside = [Path(folder, name) for folder, _, names in walk for name in names]
        found = {file.relative_to(path).as_posix(): file for file in inside}
    elif zipfile.is_zipfile(path):
        archive = zipfile.Path(path)
        found = {name: archive / name for name in archive.root.namelist() if name[-1] != "/"}
    else:
        raise InputError(f"{path} is neither a folder nor a zip file of images.")
    names = [PurePosixPath(name) for name in sorted(found) if _is_image(PurePosixPath(name))]
    if not names:
        raise InputError(
            f"{path} holds no images. Their names must end in {', '.join(IMAGE_ENDINGS)}."
        )
    ordered = natsorted(names, lambda name: name.with_suffix("").parts, alg=ns.IGNORECASE)
    return ImageFiles([found[str(name)] for name in ordered], background)


def read_image(file: File, background: Colour = GREY) -> np.ndarray:
    """One file as a uint8 array (height, width, 3): upright, and on the background colour."""
    contents = io.BytesIO(_read(file))
    try:
        with Image.open(contents) as image:
            shown = _eight_bit(ImageOps.exif_transpose(image))
    except Image.UnidentifiedImageError:
        raise _unreadable(file, "its format is not recognised") from None
    except Exception as error:  # each format's decoder has errors of its own
        raise _unreadable(file, error) from error
    if shown.has_transparency_data:
        colour = (background,) * 3 if isinstance(background, int) else background
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, colour), shown.convert("RGBA"))
    return np.array(shown.convert("RGB"))


def spread_over_folders(paths: Sequence[str], count: int, seed: int) -> list[int]:
    """Positions of `count` random paths, taken from each folder in turn.

    A larger count with the same seed keeps the earlier choices.

    >>> paths = ["cat/1", "cat/2", "cat/3", "dog/1"]
    >>> sorted(paths[position][:3] for position in spread_over_folders(paths, 2, seed=0))
    ['cat', 'dog']
    """
    rounds = []
    taken: defaultdict[Path, int] = defaultdict(int)
    for rank, position in enumerate(np.random.default_rng(seed).permutation(len(paths))):
        folder = Path(paths[position]).parent
        rounds.append((taken[folder], rank, int(position)))
        taken[folder] += 1
    return sorted(position for _, _, position in sorted(rounds)[:count])


def _read(file: File) -> bytes:
    try:
        return file.read_bytes()
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise _unreadable(file, error) from error


def _unreadable(file: File, cause: object) -> InputError:
    return InputError(f"The image {file} cannot be read: {cause}. Replace or remove it.")


def _is_image(name: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    return name.suffix.lower() in IMAGE_ENDINGS and not hidden


def _eight_bit(image: Image.Image) -> Image.Image:
    """Rescale deep greyscale, which Pillow's own conversion would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.asarray(image)
    white = 1 if image.mode == "F" else 65535
    if not (levels.min() >= 0 and levels.max() <= white):
        raise ValueError(f"its grey levels are not between 0 and {white}")
    shown = Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    if "transparency" in image.info:
        shown.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return shown
