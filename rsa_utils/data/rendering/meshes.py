"""The objects of the two image sets, as upright triangle meshes of one size that face one way."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
from scipy.spatial.transform import Rotation

from rsa_utils.data.download import fetch, fetch_all
from rsa_utils.data.registry import files
from rsa_utils.errors import InputError

type ImageSetName = Literal["test", "screen"]

LUMINANCE = np.array([0.299, 0.587, 0.114])
DARKEST_PAINT = 0.25  # shading must stay visible on black materials
# Degrees about the vertical that make a file's object face the viewer. Most already do.
TURNS = {"cars": 180, "707": -90}
# Each face is the generic head moved along three directions of identity.
FACE_WEIGHTS = {
    f"face{number}": weights for number, weights in enumerate(product((-1.5, 1.5), repeat=3), 1)
}


@dataclass(frozen=True)
class Mesh:
    """`triangles` is (triangle, corner, xyz); `paint` is the share of light each one reflects."""

    triangles: np.ndarray
    paint: np.ndarray

    def normals(self) -> np.ndarray:
        """Unit vectors (triangle, xyz) at right angles to the triangles, on either side."""
        first, second, third = self.triangles.transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-30)


def read_mesh(path: Path) -> Mesh:
    """Read a glTF or OBJ file. Each material becomes one shade of grey; textures are ignored."""
    import trimesh  # slow to import, and only rendering needs it

    try:
        geometry = trimesh.load_scene(path, process=False, skip_materials=path.suffix == ".obj")
        parts = [part for part in geometry.dump() if isinstance(part, trimesh.Trimesh)]
        triangles = np.concatenate([part.triangles for part in parts])
    except Exception as error:  # trimesh lets through whatever its parsers raise
        raise InputError(f"{path} is not a readable mesh ({error}). Replace it.") from error
    if not (triangles.size and np.isfinite(triangles).all() and np.ptp(triangles, (0, 1)).any()):
        raise InputError(f"The mesh {path} has no extent, or vertices that are NaN. Replace it.")
    materials: list[Any] = [getattr(part.visual, "material", part.visual) for part in parts]
    greys = np.array([item.main_color[:3] @ LUMINANCE / 255 for item in materials])
    paint = DARKEST_PAINT + (1 - DARKEST_PAINT) * greys
    return Mesh(triangles, np.repeat(paint, [len(part.faces) for part in parts]))


def standardise(mesh: Mesh, turn: float = 0) -> Mesh:
    """Centre a mesh, fit it into a sphere of diameter 1, and turn it about the vertical."""
    corners = mesh.triangles.reshape(-1, 3)
    corners = corners - (corners.min(axis=0) + corners.max(axis=0)) / 2
    corners /= 2 * np.linalg.norm(corners, axis=1).max()
    corners = Rotation.from_euler("y", turn, degrees=True).apply(corners)
    return Mesh(corners.reshape(-1, 3, 3), mesh.paint)


def list_objects(image_set: ImageSetName) -> list[tuple[str, str]]:
    """The category and name of each object of a set. Needs no download."""
    paths = [PurePosixPath(file.path) for file in files(f"meshes/{image_set}")]
    objects = [(path.parent.name, path.stem) for path in paths if path.parent.name != "faces"]
    faces = [("faces", name) for name in FACE_WEIGHTS if image_set == "test"]
    return sorted(objects + faces)


@cache
def load_object(image_set: ImageSetName, category: str, name: str) -> Mesh:
    """One of `list_objects(image_set)`, standardised."""
    if category == "faces":
        generic, directions = _face_space()
        offset = np.tensordot(FACE_WEIGHTS[name], directions, axes=1)
        return standardise(Mesh(generic.triangles + offset, generic.paint))
    folder = files(f"meshes/{image_set}/{category}")
    (path,) = [file.path for file in folder if PurePosixPath(file.path).stem == name]
    return standardise(read_mesh(fetch(path)), TURNS.get(name, TURNS.get(category, 0)))


@cache
def _face_space() -> tuple[Mesh, np.ndarray]:
    generic, *identities = map(read_mesh, fetch_all("meshes/test/faces"))
    return generic, np.array([face.triangles - generic.triangles for face in identities])
