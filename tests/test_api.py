import doctest
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base

import hairline
from hairline.cli.main import main
from tests.visits import LOWER, UPPER, part, viewpoint, visit
from tests.walls import save

WIDE = part(UPPER, 0, 1, 3.5)


@pytest.fixture(autouse=True)
def in_a_folder_with_photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    past = visit([part(WIDE, 0, 0.7), LOWER], viewpoint(6))
    for name, inspection in (("pier", visit([WIDE, LOWER])), ("2025", past), ("2026", visit([WIDE, LOWER]))):
        save(tmp_path / f"{name}.jpg", inspection.photo.pixels, quality=95)


def test_the_manuals_examples_run(pytestconfig):
    page = str(pytestconfig.rootpath / "docs/python.md")
    failed, tried = doctest.testfile(page, module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert (failed, tried > 15) == (0, True)


def test_results_are_those_of_the_command_line():
    main(["inspect", "pier.jpg", "--out", "out", "--mm-per-px", "0,08", "--scheme", "aashto"])
    result = hairline.inspect(Path("pier.jpg"), mm_per_px="0,08", scheme="aashto")
    assert result.to_json() == Path("out/pier.json").read_text()
    assert np.array_equal(result.mask, Image.open("out/pier.mask.png"))
    main(["compare", "2025.jpg", "pier.jpg", "--out", "change", "--mm-per-px", "0.08"])
    assert hairline.compare("2025.jpg", result).to_json() == Path("change/comparison.json").read_text()


def test_an_image_is_turned_upright_and_left_as_it_was():
    tags = Image.Exif()
    tags[Base.Orientation] = 6
    Image.open("pier.jpg").save("turned.jpg", exif=tags)
    image = Image.open("turned.jpg")
    assert np.array_equal(hairline.inspect(image).mask, hairline.inspect("turned.jpg").mask)
    assert (image.size, image.getexif()[Base.Orientation]) == ((720, 540), 6)


def test_a_given_mask_is_measured_and_no_millimetres_appear_without_a_scale():
    result = hairline.inspect("pier.jpg", mask=visit([LOWER]).mask > 0)
    assert (result.model, result.length_mm, result.cracks[0].width_mm) == (None, None, None)
    assert result.length_px == pytest.approx(LOWER.length_px, rel=0.06)
    assert "mm" not in repr(result) + repr(result.cracks)


def test_results_print_briefly_and_show_themselves_in_a_notebook():
    large = Image.open("pier.jpg").resize((1440, 1080))
    for result in (hairline.inspect(large), hairline.compare("2025.jpg", large)):
        assert len(repr(result)) < 200
        assert (Image.open(io.BytesIO(result._repr_jpeg_())).size, result.overlay().size) == ((1000, 750), large.size)


@pytest.mark.parametrize(
    ("photo", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b"no photo", {}, "not a photo"),
        (None, {}, "a path, bytes"),
        (np.zeros((9, 9, 3)), {}, "RGB bytes"),
        (np.zeros((3, 90, 90), np.uint8), {}, "RGB bytes"),
        (np.zeros((0, 9, 3), np.uint8), {}, "empty"),
        ("pier.jpg", {"mm_per_px": 0}, "more than zero"),
        ("pier.jpg", {"mm_per_px": float("nan")}, "must lie between"),
        ("pier.jpg", {"mm_per_px": 1, "distance_m": 1}, "not both"),
        ("pier.jpg", {"distance_m": 2}, "no focal length"),
        ("pier.jpg", {"scheme": "mine"}, "one of eurocode"),
        ("pier.jpg", {"provider": "gpu"}, "one of auto"),
        ("pier.jpg", {"model": "mine.onnx"}, "neither a model"),
        ("pier.jpg", {"mask": np.eye(3)}, "the mask is 3 x 3"),
        ("pier.jpg", {"mask": np.linspace(0, 1, 540 * 720).reshape(540, 720)}, "one other value"),
    ],
)
def test_bad_input_names_its_cause(photo, options, cause):
    with pytest.raises(hairline.HairlineError, match=cause):
        hairline.inspect(photo, **options)


def test_using_it_changes_nothing_for_the_rest_of_the_process_and_sends_nothing(tmp_path):
    code = """
import gc, logging, os, sys, warnings
import cv2
from PIL import Image, JpegImagePlugin

def state():
    return (
        Image.MAX_IMAGE_PIXELS, dict(Image.OPEN), dict(vars(JpegImagePlugin.JpegImageFile)), dict(os.environ),
        list(warnings.filters), gc.get_freeze_count(), list(logging.root.handlers), list(sys.path),
    )

Image.init()
Image.MAX_IMAGE_PIXELS = 1000
before = state()
import hairline
assert len(hairline.inspect("pier.jpg").cracks) == 2
assert state() == before and not {"flet", "scipy", "fpdf"} & sys.modules.keys()
"""
    (home := tmp_path / "home").mkdir()
    subprocess.run([sys.executable, "-W", "error", "-c", code], env={"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []
