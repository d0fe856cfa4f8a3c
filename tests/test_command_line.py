import csv
import errno
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from hairline.cli.main import main
from hairline.survey import survey
from tests.walls import jagged, save, wall

CRACK = jagged((40, 150), (600, 300), 4)
PIXELS, MASK = wall([CRACK], (640, 480))


@pytest.fixture(autouse=True)
def in_a_folder_with_a_photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "pier.jpg", PIXELS, quality=95)


def hairline(words):
    try:
        return main(words.split())
    except SystemExit as stop:
        return stop.code


def table(folder):
    return list(csv.DictReader((folder / "out/cracks.csv").read_text("utf-8-sig").splitlines()))


def test_a_photo_gives_its_mask_its_measures_and_a_table(tmp_path):
    assert hairline("inspect pier.jpg --out out --mm-per-px 0,25 --limit-mm 0.5") == 0
    mask = np.asarray(Image.open("out/pier.mask.png"))
    assert (mask.shape, set(np.unique(mask))) == ((480, 640), {0, 255})
    record = json.loads((tmp_path / "out/pier.json").read_text())
    assert record["photo"] == {"file": "pier.jpg", "width_px": 640, "height_px": 480}
    assert (record["format"], record["model"]) == (1, "default")
    assert (record["scale"]["source"], record["scale"]["mm_per_px"]) == ("typed", 0.25)
    (crack,) = record["cracks"]
    assert crack["length_mm"] == pytest.approx(CRACK.length_px / 4, rel=0.03)
    assert crack["width_mm"]["mean"] == pytest.approx(1, abs=0.07)
    assert (crack["id"], crack["doubt"], crack["grade"]) == (1, None, "Over the limit")
    assert all(MASK[round(y), round(x)] and 2 < width < 6 for x, y, width in crack["branches"][0][3:-3])
    (row,) = table(tmp_path)
    assert (row["photo"], float(row["max_width_mm"])) == ("pier.jpg", crack["width_mm"]["max"])


def test_without_a_scale_every_millimetre_is_null(tmp_path, capsys):
    hairline("inspect pier.jpg --out out")
    record = json.loads((tmp_path / "out/pier.json").read_text())
    assert record["scale"] is None
    assert {
        value for each in (record, *record["cracks"], *table(tmp_path)) for key, value in each.items() if "_mm" in key
    } == {None, ""}
    assert "mm" not in capsys.readouterr().out


def test_each_bad_input_gets_one_line_and_the_rest_is_done(tmp_path, capsys):
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "pier.jpg").read_bytes()[:9000])
    (tmp_path / "notes.jpg").write_text("not a photo")
    (tmp_path / "empty").mkdir()
    assert hairline("inspect gone.jpg cut.jpg notes.jpg empty pier.jpg --out out") == 1
    assert capsys.readouterr().err.splitlines() == [
        "gone.jpg: no such file or directory",
        "cut.jpg: the image is truncated or damaged",
        "notes.jpg: not a photo in a format that can be read (JPEG, PNG, TIFF, BMP, WEBP, AVIF, HEIF)",
        "empty: no photos in this folder",
    ]
    written = sorted(path.name for path in tmp_path.glob("out/[!.]*"))
    assert written == ["cracks.csv", "photos.csv", "pier.json", "pier.mask.png"]


def test_folders_are_mirrored_and_no_result_overwrites_another(tmp_path):
    for name in ("a/x.jpg", "a/x.png", "a/deep/x.JPG", "b/x.jpg", "b/=1+1.jpg"):
        save(tmp_path / name, PIXELS)
    (tmp_path / "a/._x.jpg").write_text("a resource fork")
    assert hairline("inspect a b a/x.png --out out --each-photo") == 0
    results = sorted(path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.json"))
    assert results == ["=1+1.json", "deep/x.json", "x.jpg-2.json", "x.jpg.json", "x.png.json"]
    assert {row["photo"] for row in table(tmp_path)} == {"'=1+1.jpg", "deep/x.JPG", "x.jpg", "x.jpg-2", "x.png"}


def test_a_second_run_does_not_take_its_own_masks_for_photos(tmp_path):
    assert [hairline("inspect . --out out") for _ in range(2)] == [0, 0]
    assert [row["photo"] for row in table(tmp_path)] == ["pier.jpg"]


def test_a_later_run_does_not_overwrite_another_photos_result(tmp_path):
    save(tmp_path / "other/pier.jpg", PIXELS[:400])
    for photo in ("pier.jpg", "other/pier.jpg", "pier.jpg", "other/pier.jpg"):
        assert hairline(f"inspect {photo} --out out") == 0
    heights = {path.name: json.loads(path.read_text())["photo"]["height_px"] for path in tmp_path.glob("out/*.json")}
    assert heights == {"pier.json": 480, "pier.jpg.json": 400}


def test_an_edited_or_moved_photo_replaces_its_own_result(tmp_path):
    hairline("inspect pier.jpg --out out")
    save(tmp_path / "pier.jpg", PIXELS[:400])
    hairline("inspect pier.jpg --out out")
    (tmp_path / "moved").mkdir()
    (tmp_path / "pier.jpg").rename("moved/pier.jpg")
    hairline("inspect moved --out out --mm-per-px 1")
    (record,) = (json.loads(path.read_text()) for path in tmp_path.glob("out/*.json"))
    assert (record["photo"]["height_px"], record["scale"]["mm_per_px"]) == (400, 1)


def test_a_users_own_file_of_the_same_name_is_not_overwritten(tmp_path):
    (tmp_path / "pier.json").write_text('{"shapes": []}')
    assert hairline("inspect pier.jpg --out .") == 0
    assert (tmp_path / "pier.json").read_text() == '{"shapes": []}'
    assert (tmp_path / "pier.jpg.json").exists()


def test_a_given_mask_is_measured_and_a_wrong_one_refused(tmp_path, capsys):
    save(tmp_path / "half.png", MASK * (np.arange(640) < 320).astype(np.uint8))
    assert hairline("inspect pier.jpg --mask half.png --out out") == 0
    assert float(table(tmp_path)[0]["length_px"]) == pytest.approx(CRACK.length_px / 2, rel=0.05)
    for pixels, cause in ((MASK[:100], "640 x 100 px"), (255 - MASK, "invert")):
        save(tmp_path / "wrong.png", pixels)
        assert hairline("inspect pier.jpg --mask wrong.png --out out") == 1
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("--mm-per-px 0", 2, "more than zero"),
        ("--mm-per-px -3", 2, "more than zero"),
        ("--distance-m 9000", 2, "between"),
        ("--mm-per-px 1 --distance-m 1", 2, "not allowed with"),
        ("--model best", 2, "one of: default"),
        ("--distance-m 2", 1, "no focal length"),
        ("--out pier.jpg/in", 1, "cannot write"),
    ],
)
def test_what_cannot_be_done_is_said_and_writes_nothing(tmp_path, capsys, words, status, cause):
    assert hairline(f"inspect pier.jpg --out out {words}") == status
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_models_are_listed_with_their_terms(capsys):
    assert hairline("models") == 0
    listing = capsys.readouterr().out
    assert listing.startswith("default:")
    assert "non-commercial use only" in listing


def test_the_card_is_written_as_pdf_or_png_only(tmp_path):
    assert [hairline(f"card --out card.{suffix}") for suffix in ("PDF", "png", "doc")] == [0, 0, 2]
    assert (tmp_path / "card.PDF").read_bytes().startswith(b"%PDF")
    assert Image.open("card.png").size == (2022, 1275)


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    subprocess.run(
        [sys.executable, "-m", "hairline", "inspect", "pier.jpg", "--out", "out"], env=environment, check=True
    )
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("size", [(1, 1), (17, 9), (40_000, 64), (64, 40_000)])
def test_a_tiny_crop_and_a_long_panorama_are_inspected_and_reported(tmp_path, size):
    width, height = size
    strip = wall([jagged((0, 32), (400, 32), 4, seed=5)], (400, 128))[0][:64]
    panorama = np.pad(strip, ((0, 0), (0, 39_600), (0, 0)), "symmetric")
    save(
        tmp_path / "a.png",
        (panorama if width >= height else panorama.swapaxes(0, 1))[:height, :width],
        compress_level=1,
    )
    assert hairline("inspect a.png --out out --mm-per-px 0.1 --report --dxf") == 0
    assert (json.loads((tmp_path / "out/a.json").read_text())["length_px"] > 30_000) == (max(size) > 1000)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("most_bytes", [0, 20_000, 100_000])
def test_a_full_disk_is_named_and_leaves_no_half_written_result(tmp_path, most_bytes):
    code = (
        f"import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes},) * 2); "
        "from hairline.cli.main import main; "
        "sys.exit(main('inspect pier.jpg --out out --report'.split()))"
    )
    result = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines()), "cannot write" in result.stderr) == (1, 1, True)
    left = {path: path.read_bytes() for path in tmp_path.glob("out/*") if not path.name.startswith(".hairline")}
    assert hairline("inspect pier.jpg --out whole") == 0
    assert all((tmp_path / "whole" / path.name).read_bytes() == content for path, content in left.items())
    assert hairline("inspect pier.jpg --out out") == 0


def test_an_unforeseen_fault_in_one_photo_is_one_line_and_the_rest_is_done(tmp_path, capsys, monkeypatch):
    save(tmp_path / "odd.jpg", PIXELS)
    inspect = survey.inspect
    monkeypatch.setattr(
        survey, "inspect", lambda photo, *a, **k: 1 / 0 if photo.name == "odd.jpg" else inspect(photo, *a, **k)
    )
    assert hairline("inspect . --out out") == 1
    assert (
        capsys.readouterr().err
        == "odd.jpg: a fault in Hairline; please report it: ZeroDivisionError: division by zero\n"
    )
    assert [row["photo"] for row in table(tmp_path)] == ["pier.jpg"]


@pytest.mark.parametrize("command", ["inspect pier.jpg --out out", "card --out out/card.png"])
def test_a_folder_that_cannot_be_written_is_named_and_is_no_wrong_usage(tmp_path, capsys, monkeypatch, command):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(type(tmp_path), "mkdir", refuse)
    assert hairline(command) == 1
    assert "read-only file system" in capsys.readouterr().err


def test_an_export_replaces_no_file_that_is_none(tmp_path):
    photo = (tmp_path / "pier.jpg").read_bytes()
    hairline("inspect pier.jpg --out out --spot a/b --library library")
    statuses = [hairline(f"library export --library library --out {name}") for name in ("backup", "backup", "pier.jpg")]
    assert (statuses, (tmp_path / "pier.jpg").read_bytes()) == ([0, 0, 2], photo)
