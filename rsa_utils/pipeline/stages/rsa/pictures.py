"""A study's stimuli and reference pictures: which they are, in what order, and their digests."""

from pathlib import Path
from typing import Any

import pandas as pd

from rsa_utils.data import registry
from rsa_utils.data.download import fetch_all, fetch_files
from rsa_utils.data.images import ImageFiles, Images, open_images, spread_over_folders
from rsa_utils.data.rdm_sets import SUPPLEMENT92, grey_stimuli92
from rsa_utils.errors import InputError
from rsa_utils.labels import align
from rsa_utils.models.representations import count_components
from rsa_utils.pipeline.settings.rsa import RSASettings
from rsa_utils.pipeline.stages.rsa.brain import load_brain
from rsa_utils.pipeline.study import Study

STIMULUS_SETS = {"kriegeskorte92": SUPPLEMENT92, "cichy92": "cichy92/images"}
# Every network's stage checks the same pictures, which need decoding only once.
_readable_digests: set[str] = set()


def picture_settings(study: Study) -> RSASettings:
    """The study's `rsa` section, which must name stimuli."""
    if not (study.rsa and study.rsa.stimuli):
        raise InputError("This needs `rsa.stimuli`: the images that the subjects saw.")
    return study.rsa


def load_stimuli(study: Study) -> Images:
    """The images that the subjects saw. A user's are put in the order of the brain RDMs' rows."""
    stimuli = picture_settings(study).stimuli
    if isinstance(stimuli, Path):
        return own_stimuli(study, stimuli)
    if stimuli == "kriegeskorte92":
        return grey_stimuli92()
    return ImageFiles(fetch_all(STIMULUS_SETS[str(stimuli)]))


def stimulus_order(study: Study) -> pd.DataFrame:
    """Which of a user's image files stands for which row of the brain RDMs."""
    folder = Path(picture_settings(study).stimuli or "")
    names = [Path(str(file)).relative_to(folder) for file in own_stimuli(study, folder).files]
    rows = load_brain(study).stimuli or range(1, len(names) + 1)
    return pd.DataFrame({"row": list(rows), "file": [name.as_posix() for name in names]})


def load_reference(study: Study) -> ImageFiles | None:
    """The pictures whose principal axes are used. None means the stimuli themselves."""
    rsa = picture_settings(study)
    if isinstance(rsa.reference_images, Path):
        return _own_reference(study, rsa.reference_images)
    return ImageFiles(fetch_files(_public_reference(study))) if rsa.reference_images else None


def picture_inputs(study: Study) -> dict[str, Any]:
    """Fingerprint material. Brain data with the same order of stimuli share results."""
    rsa = picture_settings(study)
    inputs: dict[str, Any] = {}
    if isinstance(rsa.stimuli, Path):
        inputs["stimuli"] = own_stimuli(study, rsa.stimuli).digest()
    else:
        if isinstance(rsa.brain.data, Path):
            _check_public_order(study)
        inputs["stimuli"] = registry.digest(STIMULUS_SETS[str(rsa.stimuli)])
    if isinstance(rsa.reference_images, Path):
        inputs["reference"] = _own_reference(study, rsa.reference_images).digest()
    elif rsa.reference_images:
        subset = [rsa.reference_count, study.seed] if rsa.reference_count else None
        inputs["reference"] = [registry.digest(rsa.reference_images), subset]
    return inputs


def picture_downloads(study: Study) -> list[str]:
    """The registry's entries for the stimuli and for the chosen reference pictures."""
    rsa = picture_settings(study)
    needed = [STIMULUS_SETS[rsa.stimuli]] if isinstance(rsa.stimuli, str) else []
    if not isinstance(rsa.reference_images, str):
        return needed
    if rsa.reference_count is None:
        return [*needed, rsa.reference_images]
    return [*needed, *(file.path for file in _public_reference(study))]


def check_pictures(study: Study) -> int:
    """Refuse damaged, unmatched or too few images. Returns how many a network will be shown."""
    rsa = picture_settings(study)
    stimuli, reference = load_stimuli(study), load_reference(study)
    _check_count(study, len(stimuli))
    count_components(rsa.components, len(stimuli), None if reference is None else len(reference))
    for images in (stimuli, reference):
        if isinstance(images, ImageFiles) and (digest := images.digest()) not in _readable_digests:
            images.check()
            _readable_digests.add(digest)
    return len(stimuli) + len(reference or ())


def own_stimuli(study: Study, folder: Path) -> ImageFiles:
    """A user's images, in the order of the brain RDMs' rows."""
    images = open_images(folder, picture_settings(study).background)
    return images.matched_to(load_brain(study).rows, (f"the images in {folder}", "the brain RDMs"))


def _check_public_order(study: Study) -> None:
    """Both public sets are the same 92 images, in the order of their numbered files."""
    count = len(registry.files(STIMULUS_SETS["cichy92"]))
    align(count, load_brain(study).rows, ("the public images", "the brain RDMs"))


def _own_reference(study: Study, folder: Path) -> ImageFiles:
    images = open_images(folder, picture_settings(study).background)
    return images.take(_chosen(study, [str(file) for file in images.files]))


def _check_count(study: Study, images: int) -> None:
    if images != (rows := load_brain(study).matrices.shape[1]):
        raise InputError(
            f"The brain RDMs have {rows} stimuli, but {picture_settings(study).stimuli} has "
            f"{images} images. There must be one image for each row."
        )


def _public_reference(study: Study) -> list[registry.RemoteFile]:
    listed = registry.files(str(picture_settings(study).reference_images))
    return [listed[position] for position in _chosen(study, [file.path for file in listed])]


def _chosen(study: Study, paths: list[str]) -> list[int]:
    rsa = picture_settings(study)
    count = rsa.reference_count or len(paths)
    if count > len(paths):
        raise InputError(
            f"`reference_count` is {count}, but {rsa.reference_images} has only {len(paths)} "
            "images. Lower it, or leave it out to use them all."
        )
    return spread_over_folders(paths, count, study.seed)
