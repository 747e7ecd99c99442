import numpy as np
import pandas as pd
import pytest
import trimesh
from matplotlib.path import Path as Polygon

from rsa_utils.data.download import fetch_all
from rsa_utils.data.registry import files
from rsa_utils.data.rendering.meshes import Mesh, list_objects, load_object, read_mesh, standardise
from rsa_utils.data.rendering.raster import nearest_triangles
from rsa_utils.data.rendering.render import OBJECT_WIDTH, compose, draw_object, render_scenes
from rsa_utils.data.rendering.scenes import draw_scenes
from rsa_utils.errors import InputError

SCENE = draw_scenes("test", {"low": 1}).iloc[0].to_dict()


def ball():
    triangles = trimesh.creation.icosphere(subdivisions=3).triangles
    return standardise(Mesh(triangles, np.ones(len(triangles))))


@pytest.mark.parametrize("seed", range(5))
def test_each_pixel_sees_the_nearest_triangle_that_covers_it(seed):
    triangles = np.random.default_rng(seed).uniform(-0.7, 0.7, (12, 3, 3))
    steps = (np.arange(24) + 0.5) / 24 - 0.5
    centres = np.stack(np.meshgrid(steps, -steps), axis=-1).reshape(-1, 2)
    depth = np.full((13, len(centres)), -9.0)
    for row, corners in enumerate(triangles, 1):
        plane = np.linalg.solve(np.c_[corners[:, :2], np.ones(3)], corners[:, 2])
        inside = Polygon(corners[:, :2]).contains_points(centres)
        depth[row, inside] = centres[inside] @ plane[:2] + plane[2]
    assert np.array_equal(nearest_triangles(triangles, 24).ravel(), depth.argmax(axis=0) - 1)


def test_a_ball_has_the_right_area_and_place_with_soft_edges_and_light_from_above():
    mesh = ball()
    shade, cover = draw_object(mesh, mesh.normals(), {**SCENE, "scale": 0.8, "y": 0.25}, 64)
    assert cover.mean() == pytest.approx(np.pi * (0.8 * OBJECT_WIDTH / 2) ** 2, rel=0.02)
    assert np.average(np.arange(64), weights=cover.sum(axis=1)) == pytest.approx(15.5, abs=0.1)
    assert ((cover > 0) & (cover < 1)).sum() > 50
    assert shade[:16].sum() > 1.5 * shade[16:].sum()


def test_brightness_reveals_neither_paint_nor_size():
    mesh, background, images = ball(), np.full((64, 64), 0.55), []
    for paint, scale in ((1, 1.5), (0.3, 1.5), (1, 0.6)):
        painted = Mesh(mesh.triangles, paint * mesh.paint)
        drawn = draw_object(painted, mesh.normals(), {**SCENE, "scale": scale}, 64)
        images.append(compose(*drawn, background, SCENE))
    np.testing.assert_allclose(images[0], images[1], atol=1)
    assert images[0].mean() == pytest.approx(images[2].mean(), abs=0.5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.glb", trimesh.creation.box().export(file_type="glb")[:200]),
        ("empty.obj", b""),
        ("points.obj", b"v 0 0 0\nv 1 0 0\n"),
        ("nan.obj", b"v 0 0 0\nv 1 0 nan\nv 0 1 0\nf 1 2 3\n"),
        ("dot.obj", b"v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_mesh_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_mesh(tmp_path / name)


def test_the_sets_have_the_papers_sizes_and_share_nothing():
    test, screen = draw_scenes("test"), draw_scenes("screen")
    assert test.groupby(["category", "object"]).size().tolist() == [90] * 64
    assert test.groupby("category")["object"].nunique().tolist() == [8] * 8
    assert screen.groupby("object").size().tolist() == [125] * 36
    assert set(test["category"]).isdisjoint(screen["category"])
    for folder in ("meshes", "backgrounds"):
        first, second = ({f.hash for f in files(f"{folder}/{name}")} for name in ("test", "screen"))
        assert first.isdisjoint(second)


def test_scenes_depend_on_the_seed_and_keep_their_views_when_more_are_asked_for():
    few, many = draw_scenes("test", {"high": 2}), draw_scenes("test", {"low": 3, "high": 5})
    same = many.query("variation == 'high' and view < 2").reset_index(drop=True)
    pd.testing.assert_frame_equal(few, same)
    assert not np.isin(draw_scenes("test", {"high": 2}, seed=1)["yaw"], few["yaw"]).any()
    centred = few.assign(variation="centred", x=0.0, y=0.0)
    pd.testing.assert_frame_equal(draw_scenes("test", {"centred": 2}), centred)


@pytest.mark.data("hvm_metadata")
@pytest.mark.parametrize(("level", "code"), [("low", "V0"), ("medium", "V3"), ("high", "V6")])
def test_ranges_follow_the_papers_images(level, code):
    (path,) = [path for path in fetch_all("hvm_metadata") if path.suffix == ".csv"]
    paper = pd.read_csv(path).query("var == @code")
    ours = draw_scenes("test").query("variation == @level")
    assert len(ours) == len(paper)
    for mine, theirs, close in (("scale", "s", 0.01), ("yaw", "rxz_semantic", 0.5)):
        ends = ours[mine].agg(["min", "max"]), paper[theirs].agg(["min", "max"])
        np.testing.assert_allclose(*ends, atol=close)


@pytest.mark.data("meshes", "backgrounds")
def test_long_objects_lie_one_way_and_an_image_depends_on_its_scene_alone():
    for category, name in list_objects("test"):
        if category in ("animals", "boats", "cars"):
            width, _, length = np.ptp(load_object("test", category, name).triangles, axis=(0, 1))
            assert length > width, name
    scenes = draw_scenes("test", {"low": 1}).query("category in ['faces', 'cars']")
    images = render_scenes("test", scenes, 48)
    assert np.array_equal(render_scenes("test", scenes[::-3], 48), images[::-3])
    assert (images[:, 0, 0] == 128).all()
    assert np.ptp(images.mean(axis=(1, 2))) < 0.5
    assert len({load_object("test", "faces", f"face{n}").triangles.sum() for n in range(1, 9)}) == 8
