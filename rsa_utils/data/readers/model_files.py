"""Read a model: RDMs layer by layer, or features that another tool saved."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rsa_utils import geometry, limits
from rsa_utils.data.readers.files import data_files, list_variables
from rsa_utils.data.readers.stacks import check_comparable, load_stack, stack_labels, stack_size
from rsa_utils.data.readers.variables import Variable, choose, naming
from rsa_utils.errors import InputError, suggest
from rsa_utils.rdms import LayeredModel

DISTANCES = ("euclidean", "correlation")


def name_of_model(path: Path) -> str:
    """A folder's name or a file's stem, less a final ``_model``."""
    return (path.resolve().name if path.is_dir() else path.stem).removesuffix("_model")


def read_model(
    path: str | Path,
    variable: str | None = None,
    distance: str = "euclidean",
    *,
    stimulus_count: int | None = None,
    components: int = 100,
) -> LayeredModel:
    """Read a model from a file, or from a folder with one file per layer.

    The model is named after the file, less a trailing ``_model``. It may be given as:

    - ``rdms`` (layer, stimulus, stimulus) with ``coordinates`` (layer, stimulus, component);
    - RDMs alone, in any layout that ``read_rdms`` takes. Only whole layers can be reweighted;
    - features (stimulus, unit, ...), one array per layer. Their RDMs use ``distance``, and their
      coordinates are the first ``components`` principal components *of these stimuli*.

    ``stimulus_count``, if known, tells features from RDMs where a shape would fit both.
    """
    if distance not in DISTANCES:
        raise InputError(f"Features have no distance {distance!r}. {suggest(distance, DISTANCES)}")
    path = Path(path)
    name = name_of_model(path)
    files = data_files(path) if path.is_dir() else [path]
    parts = []
    for file in files:
        with naming(file):
            variables = list_variables(file)
            if variable is None and {"rdms", "coordinates"} <= variables.keys():
                parts.append(
                    _rdm_layers(name, variables["rdms"], variables["coordinates"].numbers())
                )
                continue
            chosen = _choose_layers(variables, variable, stimulus_count)
            for layer, array in chosen.items():
                if path.is_dir():
                    layer = file.stem if len(chosen) == 1 else f"{file.stem}.{layer}"
                if _holds_rdms(array, stimulus_count):
                    parts.append(_rdm_layers(layer, array))
                else:
                    parts.append(_feature_layer(layer, array, distance, stimulus_count, components))
    with naming(path):
        return _join(name, parts)


def _choose_layers(
    variables: dict[str, Variable], wanted: str | None, stimuli: int | None
) -> dict[str, Variable]:
    """Take all of a file's matrices if each is one layer over the same stimuli."""
    matrices = {name: v for name, v in variables.items() if v.numeric and len(v.shape) > 1}
    sizes = {_size(matrix, stimuli) for matrix in matrices.values()}
    if wanted is None and len(sizes) == 1 and sizes.pop()[0] == 1:
        return matrices
    return choose(variables, wanted, matrices)


def _size(variable: Variable, stimuli: int | None) -> tuple[int, int]:
    """Return how many layers and stimuli a variable has."""
    size = stack_size(variable.shape)
    if size and _holds_rdms(variable, stimuli):
        return size
    return 1, stimuli if stimuli and stimuli in variable.shape else (*variable.shape, 0)[0]


def _holds_rdms(variable: Variable, stimuli: int | None) -> bool:
    size = stack_size(variable.shape)
    if size is None:
        return False
    if stimuli is not None and (size[1] == stimuli or stimuli in variable.shape):
        return size[1] == stimuli
    # A model has fewer layers than stimuli, so 92 x 300 is features although 300 = 25 x 24 / 2.
    is_condensed = size[1] not in variable.shape
    return not is_condensed or (size[0] < size[1] and variable.shape[-1] == max(variable.shape))


def _rdm_layers(
    name: str, variable: Variable, coordinates: np.ndarray | None = None
) -> LayeredModel:
    rdms = load_stack(variable)
    layers, stimuli = stack_labels(variable, rdms)
    unnamed = (name,) if len(rdms) == 1 else ()
    return LayeredModel(name, layers or unnamed, rdms, coordinates, stimuli)


def _feature_layer(
    layer: str, variable: Variable, distance: str, stimuli: int | None, components: int
) -> LayeredModel:
    _, count = _size(variable, stimuli)
    limits.check_limit(count, limits.MAX_STIMULI, "stimuli")
    with naming(layer):
        values = np.moveaxis(variable.numbers(), variable.shape.index(count), 0)
        features = geometry.checked_patterns(values.reshape(count, -1), "stimulus")
        if distance == "correlation":
            features = geometry.unit_patterns(features, centre=True)
    features = features - features.mean(axis=0)
    gram = features @ features.T
    squared = np.maximum(geometry.squared_distances(gram), 0)
    rdm = squared / 2 if distance == "correlation" else np.sqrt(squared)
    axes = geometry.principal_coordinates(gram, min(components, count - 1, features.shape[1]))
    labels = variable.stimuli or variable.along(count)
    return LayeredModel(layer, [layer], rdm[None], axes[None], labels)


def _join(name: str, parts: list[LayeredModel]) -> LayeredModel:
    first = parts[0]
    if len(parts) == 1:
        return replace(first, name=name)
    aligned = []
    for part in parts:
        with naming(f"{part.name}, compared with {first.name}"):
            check_comparable(part.stimuli, part.rdms, first.stimuli, first.rdms)
            if (part.coordinates is None) != (first.coordinates is None):
                raise InputError("one holds features and the other RDMs. Use one kind.")
            aligned.append(part.aligned_to(first.stimuli))
    blocks = [part.coordinates for part in aligned if part.coordinates is not None]
    widest = max((block.shape[2] for block in blocks), default=0)
    padded = [np.pad(block, ((0, 0), (0, 0), (0, widest - block.shape[2]))) for block in blocks]
    layers = [
        part.name if len(part.layers) == 1 else f"{part.name}.{layer}"
        for part in aligned
        for layer in part.layers
    ]
    rdms = np.concatenate([part.rdms for part in aligned])
    return LayeredModel(
        name, layers, rdms, np.concatenate(padded) if padded else None, first.stimuli
    )
