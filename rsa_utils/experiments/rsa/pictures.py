"""The stimuli and the reference pictures: which they are, in what order, and their digests."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rsa_utils.data import registry
from rsa_utils.data.download import fetch_all, fetch_files
from rsa_utils.data.images import ImageFiles, Images, open_images, spread_over_folders
from rsa_utils.data.rdm_sets import SUPPLEMENT92, grey_stimuli92
from rsa_utils.errors import InputError
from rsa_utils.experiments.rsa.brain import read_brain
from rsa_utils.labels import align
from rsa_utils.models.representations import count_components

STIMULUS_SETS = {"kriegeskorte92": SUPPLEMENT92, "cichy92": "cichy92/images"}
# Every network's stage checks the same pictures, which need decoding only once.
_readable_digests: set[str] = set()


@dataclass(frozen=True)
class Pictures:
    """What networks are shown. A string names a public set, and a `Path` is a user's folder.

    Attributes
    ----------
    stimuli : the images that the subjects of `brain` saw.
    reference : the pictures whose principal axes are used. None means the stimuli themselves.
    count, seed : how many of those to draw, if not all.
    """

    brain: str | Path
    stimuli: str | Path
    reference: str | Path | None
    count: int | None
    seed: int
    background: int
    components: int

    def load_stimuli(self) -> Images:
        """The stimuli. A user's are put in the order of the brain RDMs' rows."""
        if isinstance(self.stimuli, Path):
            return self.own_stimuli()
        if self.stimuli == "kriegeskorte92":
            return grey_stimuli92()
        return ImageFiles(fetch_all(STIMULUS_SETS[self.stimuli]))

    def own_stimuli(self) -> ImageFiles:
        """A user's images, in the order of the brain RDMs' rows."""
        names = f"the images in {self.stimuli}", "the brain RDMs"
        images = open_images(Path(self.stimuli), self.background)
        return images.matched_to(read_brain(self.brain).rows, names)

    def stimulus_order(self) -> pd.DataFrame:
        """Which of a user's image files stands for which row of the brain RDMs."""
        names = [Path(str(file)).relative_to(self.stimuli) for file in self.own_stimuli().files]
        rows = read_brain(self.brain).stimuli or range(1, len(names) + 1)
        return pd.DataFrame({"row": list(rows), "file": [name.as_posix() for name in names]})

    def load_reference(self) -> ImageFiles | None:
        """The chosen reference pictures."""
        if isinstance(self.reference, Path):
            return self._own_reference()
        return ImageFiles(fetch_files(self._public_reference())) if self.reference else None

    def describe_reference(self) -> str:
        """Where the principal components come from, in words."""
        if isinstance(self.reference, Path):
            return f"{len(self._own_reference()):,} pictures of {self.reference.name}"
        if self.reference:
            return f"{len(self._public_reference()):,} pictures of Caltech-101"
        return "the stimuli themselves"

    def inputs(self) -> dict[str, Any]:
        """Fingerprint material. Brain data with the same order of stimuli share results."""
        inputs: dict[str, Any] = {}
        if isinstance(self.stimuli, Path):
            inputs["stimuli"] = self.own_stimuli().digest()
        else:
            self._check_public_order()
            inputs["stimuli"] = registry.digest(STIMULUS_SETS[self.stimuli])
        if isinstance(self.reference, Path):
            inputs["reference"] = self._own_reference().digest()
        elif self.reference:
            subset = [self.count, self.seed] if self.count else None
            inputs["reference"] = [registry.digest(self.reference), subset]
        return inputs

    def downloads(self) -> list[str]:
        """The registry's entries for the stimuli and for the chosen reference pictures."""
        needed = [STIMULUS_SETS[self.stimuli]] if isinstance(self.stimuli, str) else []
        chosen = self._public_reference() if isinstance(self.reference, str) else []
        return needed + [file.path for file in chosen]

    def check(self) -> int:
        """Refuse damaged, unmatched or too few images. Returns how many a network will be shown."""
        stimuli, reference = self.load_stimuli(), self.load_reference()
        if len(stimuli) != (rows := read_brain(self.brain).matrices.shape[1]):
            raise InputError(
                f"The brain RDMs have {rows} stimuli, but {self.stimuli} has {len(stimuli)} "
                "images. There must be one image for each row."
            )
        count_components(self.components, rows, None if reference is None else len(reference))
        for images in (stimuli, reference):
            if isinstance(images, ImageFiles) and (key := images.digest()) not in _readable_digests:
                images.check()
                _readable_digests.add(key)
        return len(stimuli) + len(reference or ())

    def _check_public_order(self) -> None:
        """Both public sets are the same 92 images, in the order of their numbered files."""
        if isinstance(self.brain, Path):
            count = len(registry.files(STIMULUS_SETS["cichy92"]))
            align(count, read_brain(self.brain).rows, ("the public images", "the brain RDMs"))
        elif self.brain == "storrs62":
            raise InputError(
                f"The subjects of storrs62 saw 62 images that are not public, not {self.stimuli}."
            )

    def _own_reference(self) -> ImageFiles:
        images = open_images(Path(str(self.reference)), self.background)
        return images.take(self._chosen([str(file) for file in images.files]))

    def _public_reference(self) -> list[registry.RemoteFile]:
        listed = registry.files(str(self.reference))
        return [listed[position] for position in self._chosen([file.path for file in listed])]

    def _chosen(self, paths: list[str]) -> list[int]:
        count = self.count or len(paths)
        if count > len(paths):
            raise InputError(
                f"`reference_count` is {count}, but {self.reference} has only {len(paths)} "
                "images. Lower it, or leave it out to use them all."
            )
        return spread_over_folders(paths, count, self.seed)
