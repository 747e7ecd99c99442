"""Read a model: RDMs layer by layer, or features that another tool saved."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rsa_utils import geometry, limits
from rsa_utils.data.names import role_of_label
from rsa_utils.data.readers.files import choose, data_files, list_variables
from rsa_utils.data.readers.patterns import features_in, stacked_files
from rsa_utils.data.readers.stacks import like_rdm, load_stack, stack_size
from rsa_utils.data.readers.variables import Variable
from rsa_utils.errors import InputError, naming, suggest
from rsa_utils.labels import Rows, count_of, shares
from rsa_utils.rdms import LayeredModel, join_layers

DISTANCES = ("euclidean", "correlation")


def name_of_model(path: Path, variable: str | None = None) -> str:
    """A folder's name or a file's stem, less a final ``_model``, and then any ``:variable``."""
    name = (path.resolve().name if path.is_dir() else path.stem).removesuffix("_model")
    return f"{name}:{variable}" if variable else name


def read_model(
    path: str | Path,
    variable: str | None = None,
    distance: str | None = None,
    *,
    stimulus_count: int | None = None,
    stimuli: Sequence[str] | None = None,
    components: int = 100,
) -> LayeredModel:
    """Read a model from a file, or from a folder with one file per layer.

    The model is named after the file, less a trailing ``_model``. It may be given as:

    - ``rdms`` (layer, stimulus, stimulus) with ``coordinates`` (layer, stimulus, component);
    - RDMs alone, in any layout that ``read_rdms`` takes. Only whole layers can be reweighted;
    - features (stimulus, unit, ...), one array per layer. They need a ``distance``. Their
      coordinates are the first ``components`` principal components *of these stimuli*;
    - a folder with a file of features for each stimulus.

    The brain's ``stimulus_count`` or labelled ``stimuli`` rule out readings that do not fit it.
    """
    if distance and distance not in DISTANCES:
        raise InputError(f"Features have no distance {distance!r}. {suggest(distance, DISTANCES)}")
    path, known = Path(path), stimuli or stimulus_count or 0
    name, files = name_of_model(path), data_files(path) if path.is_dir() else [path]
    stacked = path.is_dir() and _are_stimuli(files, known) and stacked_files(files, variable)
    parts = []
    for file in [path] if stacked else files:
        with naming(file):
            found = stacked or list_variables(file)
            if variable is None and {"rdms", "coordinates"} <= found.keys():
                parts.append(_rdms(name, found["rdms"], known, found["coordinates"].numbers()))
                continue
            for layer, array in (chosen := stacked or _layers(found, variable, known)).items():
                is_rdm = not stacked and _holds_rdms(layer, array, known)
                if file != path:
                    layer = file.stem if len(chosen) == 1 else f"{file.stem}.{layer}"
                with naming(layer):
                    if is_rdm:
                        parts.append(_rdms(layer, array, known))
                    else:
                        parts.append(_features(layer, array, known, distance, components))
    with naming(path):
        return join_layers(name, parts)


def _are_stimuli(files: list[Path], known: Rows) -> bool:
    """Tell a file for each stimulus from a file for each layer."""
    kind, count = role_of_label(files[0].stem), count_of(known)
    if kind == "stimuli" or shares([file.stem for file in files], known):
        return True
    with naming(files[0]):
        shapes = [found.shape for found in list_variables(files[0]).values() if found.numeric]
        if kind == "rdms" or len(files) != count:
            return not count and all(np.prod(s) in s and not stack_size(s)[0] for s in shapes)
        if any(count in (*shape[:1], stack_size(shape)[1]) for shape in shapes):
            raise InputError("could be a stimulus or a layer. Name the files image1 or layer1.")
    return True


def _layers(found: dict[str, Variable], wanted: str | None, known: Rows) -> dict[str, Variable]:
    """Take all of a file's matrices if each is one layer over the same stimuli."""
    matrices = {name: v for name, v in found.items() if v.numeric and len(v.shape) > 1}
    sizes = {
        stack_size(v.shape) if _holds_rdms(name, v, known) else (1, v.shape[0])
        for name, v in (matrices.items() if wanted is None and len(matrices) > 1 else ())
    }
    return matrices if len(sizes) == 1 and sizes.pop()[0] == 1 else choose(found, wanted, matrices)


def _holds_rdms(name: str, variable: Variable, known: Rows) -> bool:
    """Tell RDMs from features by what fits the brain, and then by the values or the names."""
    (layers, size), count, shape = stack_size(variable.shape), count_of(known), variable.shape
    axis = variable.stimulus_axis(known) or 0
    if not layers or count == shape[axis] != size:
        return False
    if shape.count(size) > 1:
        values = np.atleast_3d(variable.numbers().squeeze())
        return like_rdm(values[..., 0]) or like_rdm(values[0])
    if shape[axis] != size or count not in (0, size):
        # A model has fewer layers than stimuli, so 92 x 300 is features although 300 = 25 x 24 / 2.
        return count == size or (layers < size and shape[-1] == max(shape))
    says_rdms = bool(re.search("rdm|dissim", name.lower()) or variable.meaning(axis) == "rdms")
    says_features = re.search("feat|activ|embed", name.lower())
    if says_rdms == bool(says_features or variable.meaning(axis, known) == "stimuli"):
        raise InputError(
            f"{name} {shape} could be features of {size} stimuli, or {layers} condensed RDMs. "
            "Put `features` or `rdms` in the name of the array, or of a file that names none."
        )
    return says_rdms


def _rdms(name: str, array: Variable, known: Rows, axes: np.ndarray | None = None) -> LayeredModel:
    rdms, layers, stimuli, reading = load_stack(array, known)
    return LayeredModel(name, layers or [name] * (len(rdms) == 1), rdms, axes, stimuli, reading)


def _features(
    layer: str, array: Variable, known: Rows, distance: str | None, components: int
) -> LayeredModel:
    limits.check_limit(array.shape[array.stimulus_axis(known) or 0], limits.MAX_STIMULI, "stimuli")
    found = features_in(array, known)
    if count_of(known) not in (0, len(found.values)) and not found.stimuli:
        raise InputError(
            f"reads as features ({found.reading}), but the brain has {count_of(known)} stimuli. "
            "Give RDMs of those, or features with the stimuli on the first axis."
        )
    if distance is None:
        raise InputError(
            f"holds features ({found.reading}), which need a distance: `--distance correlation` "
            "if the brain RDMs are correlation or cosine distances, else `--distance euclidean`."
        )
    rdm, axes = geometry.rdm_and_axes(found.values, distance == "correlation", components)
    reading = f"{found.reading}; {distance} distance"
    return LayeredModel(layer, [layer], rdm[None], axes[None], found.stimuli, reading)
