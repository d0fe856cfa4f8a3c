import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hairline.detection.model import shipped_models
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from tests.browser import App
from tests.walls import jagged, save, wall

SIZE = (900, 700)
UPPER, LOWER = jagged((80, 180), (820, 220), 6), jagged((200, 500), (700, 480), 2, seed=4)


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "Brücke #1.png", wall([UPPER, LOWER], SIZE)[0])


def measures(app):
    return json.loads(Path(app.download("More exports", "All measures").path()).read_text())


def test_select_image_then_save_png_with_a_large_file_and_no_internet(app, url, model, tmp_path):
    photo = save(tmp_path / "Brücke #1.bmp", wall([jagged((200, 500), (2700, 1500), 4)], (2900, 2000))[0])
    assert photo.stat().st_size > 16 * 2**20
    app.select_image(photo)
    app.sees("1 crack,")
    app.sees("on the CPU")
    left, right = app.pane("Photo"), app.pane("Crack mask")
    assert (left["y"], left["x"] + left["width"] <= right["x"]) == (right["y"], True)

    download = app.download("Save PNG")
    assert download.suggested_filename == "Brücke #1.mask.png"
    assert np.array_equal(Image.open(download.path()), inspect(read_photo(photo), model).mask)
    assert Image.open(app.download("More exports", "Overlay picture").path()).size == (2900, 2000)
    assert [each for each in app.answered if not each.startswith((url.partition("?")[0], "blob:"))] == []
    assert list(tmp_path.glob("hairline-*/uploads/*")) == []


def test_a_bad_file_is_named_and_the_last_result_stays(app, photo, tmp_path):
    app.select_image(photo)
    app.sees("2 cracks,")
    (tmp_path / "cut.png").write_bytes(photo.read_bytes()[:50_000])
    app.select_image(tmp_path / "cut.png")
    app.sees("Cannot open cut.png")
    app.sees("truncated or damaged")
    app.click("OK")
    app.sees("2 cracks,")


def test_a_scale_is_typed_or_tapped_and_settings_follow(app, photo, browser, url):
    app.select_image(photo)
    app.sees(re.compile(r"widest [\d.]+ px"))
    app.click("No scale yet")
    app.click("Size of one pixel")
    app.type("Size of one pixel", "0")
    app.click("Set scale")
    app.sees("more than zero")
    app.type("Size of one pixel", "0,25")
    app.click("Set scale")
    app.sees("over the 0.30 mm limit")

    app.click("Scale as typed: 0.25 mm/px")
    app.click("Two points")
    app.sees("known length")
    app.drag(SIZE, (150, 300), (100, 350))
    app.drag(SIZE, (800, 350))
    app.type("Length between the points", "7 cm")
    app.click("Set scale")
    app.sees("Scale from two points")
    assert measures(app)["scale"]["mm_per_px"] == pytest.approx(0.1, rel=0.01)

    app.click("Settings")
    app.click("Units")
    app.click("Inches")
    app.sees("against 0.0118 in")
    app.click("Grade by")
    app.click("My own limit")
    app.type("Width limit", "25")
    app.page.keyboard.press("Enter")
    app.sees("The last limit still holds")
    again = App(browser, url)
    again.click("Try a sample")
    again.sees("over the 0.0118 in limit")
    again.click("Settings")
    again.click("Model")
    again.click("research")
    again.sees("non-commercial use only")
    again.page.close()


def test_cracks_are_selected_and_corrected_with_the_mouse(app, photo):
    app.select_image(photo)
    app.sees("2 cracks,")
    app.drag(SIZE, LOWER.points[200])
    app.sees(re.compile(r"Crack 2[\s\S]*Mean (1\.[89]|2\.[012]) px"))

    app.click("Correct")
    app.drag(SIZE, LOWER.points[200])
    app.sees("1 crack,")
    app.click("Trace")
    app.drag(SIZE, *(LOWER.points[::55] + np.array([0, 8])))
    app.sees("2 cracks,")
    record = measures(app)
    assert record["corrected"]
    assert record["cracks"][1]["width_px"]["mean"] == pytest.approx(2, abs=0.25)

    app.click("Erase")
    app.drag(SIZE, (450, 100), (450, 300))
    app.sees("3 cracks,")
    app.click("Region")
    app.drag(SIZE, (20, 20), (400, 350))
    app.sees("1 crack,")
    app.click("Undo")
    app.sees("3 cracks,")
    app.click("Redo")
    app.sees("1 crack,")
    app.select_image(photo)
    app.sees("has not been saved")


def test_an_own_model_is_added_and_used_and_another_file_is_refused(app, photo):
    app.click("Settings")
    app.select_image(photo, "Add your own model")
    app.sees("Not a readable ONNX model")
    app.click("OK")
    app.select_image(shipped_models()["default"], "Add your own model")
    app.page.wait_for_timeout(1000)
    app.click("Inspect")
    app.select_image(photo)
    app.sees("2 cracks,")
    assert re.fullmatch(r"default-second-pass-[0-9a-f]{6}\.onnx", measures(app)["model"])
