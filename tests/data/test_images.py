import zipfile

import numpy as np
import pytest
from PIL import Image

from rsa_utils.data.images import JoinedImages, open_images, read_image, spread_over_folders
from rsa_utils.errors import InputError

COLOURS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)
GREYS = COLOURS[..., 0]


def write(folder, *names):
    """One flat image a name, whose grey level is its position."""
    for level, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), level).save(folder / name, "png")
    return open_images(folder)


def levels(images):
    return [int(image[0, 0, 0]) for image in images]


def reread(image, path, background=128, **options):
    image.save(path, **options)
    return read_image(path, background)


def test_order_is_natural_and_stray_files_are_ignored(tmp_path):
    for stray in (".DS_Store", "._1.png", "notes.txt", "Thumbs.db"):
        (tmp_path / stray).write_bytes(b"junk")
    images = write(tmp_path, "10.png", "2.PNG", "1.png", ".ipynb_checkpoints/1.png")
    assert images.labels == ["1", "2", "10"]
    assert levels(images) == [2, 1, 0]
    assert levels(images[1:]) == [1, 0]


def test_zip_equals_folder(tmp_path):
    folder = write(tmp_path / "set", "b/1.png", "a/10.png", "a/9.png")
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.files:
            archive.write(file, file.relative_to(tmp_path))
        archive.writestr("__MACOSX/set/a/9.png", "junk")
    zipped = open_images(tmp_path / "set.zip")
    assert levels(zipped) == levels(folder) == [2, 1, 0]
    assert zipped.digest() == folder.digest()


@pytest.mark.parametrize(
    "labels", [["dog", "café", "ant"], ["Dog.png", "cafe\u0301.png", "ANT.jpg"]], ids=str
)
def test_labels_decide_the_order(tmp_path, labels):
    assert levels(write(tmp_path, "ant.png", "café.png", "dog.png").matched_to(labels)) == [2, 1, 0]


def test_numbered_files_are_matched_by_number_and_never_by_position(tmp_path):
    images = write(tmp_path, "img01.png", "img02.png", "img10.png")
    assert levels(images.matched_to(["10", "1", "2"])) == [2, 0, 1]
    assert levels(images.matched_to(["0", "1", "2"])) == [0, 1, 2]  # pandas' row numbers
    for labels in (["dog", "cat", "ant"], ["stim10", "stim1", "stim2"], ["1", "2", "3"]):
        with pytest.raises(InputError, match="do not match"):
            images.matched_to(labels)


def test_sub_folders_do_not_decide_the_order_of_numbered_files(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    images = write(tmp_path, "b/img1.png", "a/img2.png", "b/img3.png", "a/img4.png")
    assert levels(images.matched_to(list("1234"))) == [0, 1, 2, 3]
    with pytest.raises(InputError, match="another order"):
        images.matched_to(4)


def test_labels_that_differ_are_named(tmp_path):
    with pytest.raises(InputError, match=r"'cow'.*'cat.png'"):
        write(tmp_path, "cat.png", "dog.png").matched_to(["cow", "dog"])
    with pytest.raises(InputError, match="Several image files are called 'cat'"):
        write(tmp_path, "cat.jpg").matched_to(["cat", "dog"])


def test_greyscale_and_palette(tmp_path):
    grey = reread(Image.fromarray(GREYS), tmp_path / "grey.png")
    np.testing.assert_array_equal(grey, np.dstack([GREYS] * 3))
    palette = Image.fromarray(np.arange(GREYS.size, dtype=np.uint8).reshape(GREYS.shape))
    palette.putpalette(COLOURS.tobytes())
    np.testing.assert_array_equal(reread(palette, tmp_path / "palette.png"), COLOURS)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("deep.png", GREYS.astype(np.uint16) * 257),
        ("deep.tif", GREYS.astype(np.uint16) * 257),
        ("float.tif", GREYS.astype(np.float32) / 255),
    ],
)
def test_deep_greyscale_is_rescaled(tmp_path, name, values):
    np.testing.assert_array_equal(reread(Image.fromarray(values), tmp_path / name)[..., 1], GREYS)


def test_background_shows_through(tmp_path):
    pixels = np.array([[[200, 0, 0, 255], [200, 0, 0, 0], [200, 0, 0, 51]]], np.uint8)
    shown = reread(Image.fromarray(pixels), tmp_path / "alpha.png", background=100)
    assert shown.tolist() == [[[200, 0, 0], [100, 100, 100], [120, 80, 80]]]
    keyed = reread(Image.new("P", (1, 1)), tmp_path / "keyed.gif", "blue", transparency=0)
    assert keyed.tolist() == [[[0, 0, 255]]]
    deep = Image.fromarray(np.array([[7, 65535]], np.uint16))
    assert reread(deep, tmp_path / "deep.png", 9, transparency=7)[0, :, 0].tolist() == [9, 255]


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    shown = reread(Image.fromarray(COLOURS), tmp_path / "turned.png", exif=exif)
    np.testing.assert_array_equal(shown, np.rot90(COLOURS, -1))


@pytest.mark.parametrize("kept", [0, 0.1, 0.9])
def test_damaged_file_is_named(tmp_path, kept):
    write(tmp_path, "good.png")
    path = tmp_path / "bad.jpg"
    Image.fromarray(np.tile(COLOURS, (20, 20, 1))).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"bad\.jpg cannot be read"):
        open_images(tmp_path).check()


def test_places_without_images(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        open_images(tmp_path)
    with pytest.raises(InputError, match="neither a folder nor a zip"):
        open_images(tmp_path / "absent")


def test_digest_follows_the_images_only(tmp_path):
    before = write(tmp_path, "1.png", "2.png").digest()
    (tmp_path / "notes.txt").write_text("new")
    assert open_images(tmp_path).digest() == before
    assert open_images(tmp_path, background=0).digest() != before
    assert write(tmp_path, "2.png", "1.png").digest() != before


def test_subsets_are_even_nested_and_seeded():
    sizes = {"a": 30, "b": 5, "c": 2}
    paths = [f"{folder}/{n}" for folder, size in sizes.items() for n in range(size)]
    chosen = spread_over_folders(paths, 10, seed=1)
    assert "".join(paths[position][0] for position in chosen) == "aaaabbbbcc"
    assert set(chosen) < set(spread_over_folders(paths, 11, seed=1))
    assert chosen != spread_over_folders(paths, 10, seed=2)


def test_joined_images(tmp_path):
    joined = JoinedImages(np.full((1, 2, 2, 3), 9, np.uint8), write(tmp_path, "1.png", "2.png"))
    assert levels(joined) == [9, 0, 1]
