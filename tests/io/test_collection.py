import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
import tifffile
from PIL import Image

from workbench import io
from workbench.flow import InputError
from workbench.io import sources


def picture(level, size=(4, 3)):
    content = BytesIO()
    Image.new("L", size, level).save(content, "PNG")
    return content.getvalue()


def folder_of(folder, *names, **texts):
    for level, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(picture(level))
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def labels_of(images):
    return {name: column.values.tolist() for name, column in images.items()}


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["a.png", "b.png"], {}),
        (["photos/a.png", "photos/b.png"], {}),
        (["set/fine/a.png", "set/rough/a.png"], {"label": ["fine", "rough"]}),
        (["cover.png", "set/fine/a.png", "set/rough/day/a.png"], {"label": ["", "fine", "rough"]}),
        (["invalid/a.png", "valid/a.png"], {"label": ["invalid", "valid"]}),
        (["test/images/a.png", "train/images/a.png"], {"split": ["test", "train"]}),
        (
            ["Train/fine/a.png", "Train/rough/a.png", "validation/fine/a.png"],
            {"label": ["fine", "rough", "fine"], "split": ["train", "train", "val"]},
        ),
    ],
)
def test_labels_from_folders(tmp_path, names, labels):
    assert labels_of(io.read_images(folder_of(tmp_path, *names))) == labels


def test_a_zip_from_a_mac(tmp_path):
    members = {"set/a/p10.png": picture(1), "set/a/p2.png": picture(2, (7, 5)), "set/b/p1.PNG": picture(1)}
    clutter = {"__MACOSX/set/a/._p2.png": b"x", "set/.DS_Store": b"x", "set/b/Thumbs.db": b"x", "set/c/": b""}
    images = io.read_images(zip_of(tmp_path / "set.zip", members | clutter))
    assert list(images.sample) == ["a/p2.png", "a/p10.png", "b/p1.PNG"]
    assert list(images.width) == [7, 4, 4]
    assert images.digest.values[0] != images.digest.values[1] == images.digest.values[2]
    assert images.skipped_files == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_unicode_flag(tmp_path, encoding):
    raw = "größe.png".encode(encoding)
    stand_in = "x" * (len(raw) - 4) + ".png"
    path = zip_of(tmp_path / "a.zip", {stand_in: picture(51)})
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), raw))
    assert io.pick_image(io.read_images(path), "größe.png").values[0, 0] == pytest.approx(0.2)


def test_a_list_of_files_may_bring_its_table(tmp_path):
    folder_of(tmp_path, "a.png", "b.png", "c.png", ra="file;Ra (µm)\na;0,5\nb;1,5\n")
    images = io.read_images([tmp_path / "b.png", str(tmp_path / "a.png"), tmp_path / "ra.csv"])
    assert labels_of(images) == {"Ra": [0.5, 1.5]}
    assert images.Ra.units == "µm"


@pytest.mark.parametrize(
    ("file", "written"),
    [
        ("set/Fine.PNG", "fine.png"),
        ("set/fine.png", "C:\\photos\\set\\fine.png"),
        ("set/fine.png", "./set/fine"),
        ("set/v1.2.png", "v1.2"),
        ("set/fine.png", "fine.jpg"),
        ("set/cafe\u0301.png", "café.png"),
        ("set/007.png", "7"),
    ],
)
def test_names_match_forgivingly(tmp_path, file, written):
    folder_of(tmp_path, file, "zz/99.png", labels=f"Ra,name\n0.5,{written}\n1.5,99\n")
    assert labels_of(io.read_images(tmp_path)) == {"Ra": [0.5, 1.5], "label": ["set", "zz"]}


def test_unmatched_names_are_listed_both_ways(tmp_path):
    table = "file,Ra,kind,height\na/1.png,1,x,5\nc/2.png,2,y,6\n"
    images = io.read_images(folder_of(tmp_path, "a/1.png", "b/2.png", labels=table))
    assert images.unlabelled_images == ["b/2.png"]
    assert images.unmatched_labels == ["c/2.png"]
    np.testing.assert_equal(
        labels_of(images),
        {"Ra": [1, np.nan], "kind": ["x", ""], "height_label": [5, np.nan], "label": ["a", "b"]},
    )
    assert list(images.height) == [3, 3]


def test_one_folder_takes_its_own_rows_of_a_larger_table(tmp_path):
    folder_of(tmp_path, "a/1.png", "b/1.png", labels="file,Ra\na/1.png,1\nb/1.png,2\n")
    assert labels_of(io.read_images(tmp_path / "b", tmp_path / "labels.csv")) == {"Ra": [2]}


def test_row_numbers_do_not_pass_for_names(tmp_path):
    table = "id,file,Ra\n1,2.png,20\n2,1.png,10\n3,33.png,30\n"
    images = io.read_images(folder_of(tmp_path, "1.png", "2.png", "3.png", labels=table))
    np.testing.assert_equal(images.Ra.values, [10, 20, np.nan])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("file,Ra\n1.png,1\n", "could be a/1.png or b/1.png"),
        ("file,Ra\na/1.png,1\na/1.png,2\n", "a/1.png has 2 rows"),
        ("file,Ra\nother.png,1\n", "no column names the images"),
    ],
)
def test_labels_are_never_guessed(tmp_path, table, cause):
    folder_of(tmp_path, "a/1.png", "b/1.png", labels=table)
    with pytest.raises(InputError, match=rf"labels\.csv: .*{cause}"):
        io.read_images(tmp_path, tmp_path / "labels.csv")


def test_what_is_passed_over_is_explained(tmp_path):
    folder_of(tmp_path, "a.png", one="file,Ra\na.png,1\n", two="file,Ra\na.png,2\n")
    (tmp_path / "broken.jpg").write_bytes(b"nothing")
    images = io.read_images(tmp_path)
    assert labels_of(images) == {}
    assert sorted(line.split(": ")[0] for line in images.skipped_files) == [
        "broken.jpg",
        "one.csv",
        "two.csv",
    ]


def test_bad_sources_are_named(tmp_path, monkeypatch):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    (tmp_path / "bare").mkdir()
    zip_of(tmp_path / "vast.zip", {"a.png": bytes(2000)})
    monkeypatch.setattr(sources, "MAX_ZIP_BYTES", 1000)
    causes = {"cut.zip": "damaged", "bare": "no images", "absent": "no such file", "vast.zip": "limit"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            io.read_images(tmp_path / name)


def test_threads_share_a_zip_after_selection_and_saving(tmp_path):
    images = io.read_images(
        zip_of(tmp_path / "a.zip", {f"{level}.png": picture(level) for level in range(200)})
    )
    io.save(images.isel(sample=slice(None, None, -1)), tmp_path / "a.nc")
    reopened = io.read_dataset(tmp_path / "a.nc")
    with ThreadPoolExecutor(8) as pool:
        levels = pool.map(lambda index: round(255 * io.load_image(reopened, index).values[0, 0]), range(200))
    assert list(levels) == list(range(199, -1, -1))


@pytest.mark.parametrize("zipped", [False, True])
def test_a_changed_or_deleted_file_is_noticed(tmp_path, zipped):
    path = tmp_path / ("a.zip" if zipped else "a.png")

    def write(content):
        return zip_of(path, {"a.png": content}) if zipped else path.write_bytes(content)

    write(picture(1))
    images = io.read_images(path)
    write(picture(2, (30, 30)))
    with pytest.raises(InputError, match=r"a\.png: the file has changed"):
        io.load_image(images, 0)
    path.unlink()
    with pytest.raises(InputError, match=r"a\.png: the file was moved or deleted"):
        io.load_image(images, 0)


def test_shrinking_averages_and_never_enlarges(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 80, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    Image.fromarray(pixels).save(tmp_path / "b.jpg")
    images = io.read_images(tmp_path)
    means = pixels.reshape(10, 4, 20, 4, 3).mean(axis=(1, 3)) / 255
    np.testing.assert_allclose(io.load_image(images, 0, longest=20), means, atol=1e-6)
    assert io.load_image(images, 1, longest=18).shape == (9, 18, 3)
    assert io.load_image(images, 1, longest=500).identical(io.read_image(tmp_path / "b.jpg"))


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_faint_image_has_a_visible_thumbnail(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", np.tile(np.arange(300, 620, dtype=dtype), (100, 1)))
    small = Image.open(BytesIO(io.thumbnail(io.read_images(tmp_path), 0)))
    assert (small.format, small.size) == ("JPEG", (160, 50))
    assert np.ptp(np.asarray(small)) > 240


def test_picking_an_unknown_image(tmp_path):
    images = io.read_images(folder_of(tmp_path, "a.png", "b.png"))
    assert io.pick_image(images).file == "a.png"
    with pytest.raises(InputError, match=r"no image 'c\.png'"):
        io.pick_image(images, "c.png")


def test_reference_collections(reference_data, tmp_path):
    steel = io.read_images(reference_data / "surface-neu")
    assert labels_of(steel) == {"label": [name.split("/")[0] for name in steel.sample.values]}
    zipped = io.read_images(shutil.make_archive(str(tmp_path / "neu"), "zip", reference_data, "surface-neu"))
    assert zipped.drop_vars(["path", "member"]).identical(steel.drop_vars(["path", "member"]))
    paper = io.read_images(reference_data / "surface-ra-bhandari")
    assert (list(paper), paper.sizes["sample"], paper.unlabelled_images) == (["Ra", "material"], 167, [])
    assert paper.Ra.sel(sample="images/Jpg_20191213_00008.jpg") == 0.384
