"""The Compare and Library screens, in a real browser."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from hairline.geometry.homography import mapped
from hairline.library import lists
from hairline.library.library import Library
from tests.browser import App
from tests.visits import LOWER, SIZE, UPPER, keep, opened, part, surface, viewpoint, visit
from tests.walls import save

SHORT, VIEW = part(UPPER, 0, 0.7), viewpoint(10, 0.9)


def figures(app):
    return json.loads(Path(app.download("More actions", "Save the figures").path()).read_text())


def test_two_photos_are_compared_and_tapped_points_do_not_make_one_place_of_two(app, tmp_path):
    past = save(tmp_path / "past.png", visit([SHORT], VIEW).photo.pixels)
    app.click("Compare")
    app.select_image(past, "Select the past photo")
    app.sees("past.png: 1 crack")
    app.select_image(save(tmp_path / "now.png", visit([UPPER]).photo.pixels), "Select the current photo")
    app.sees("Active. Crack 1 is")
    app.click("Side by side")
    assert app.pane("Comparison")["x"] < app.pane("Current photo")["x"]
    added_px = figures(app)["new_length_px"]
    assert added_px == pytest.approx(UPPER.length_px - SHORT.length_px, abs=15)

    app.click("More actions")
    app.click("Tap matching points")
    for number, point in enumerate(np.array([(100.0, 100), (600, 150), (350, 450)]), start=1):
        app.drag(SIZE, mapped(VIEW, point[None])[0], on="Past photo to tap")
        app.sees(f"Tap point {number} in the current photo")
        app.drag(SIZE, point, on="Current photo to tap")
    app.sees("Choose Align")
    app.click("Align")
    app.sees("Active. Crack 1 is")
    assert figures(app)["new_length_px"] == pytest.approx(added_px, abs=5)

    app.click("More actions")
    app.click("Compare other photos")
    app.select_image(past, "Select the past photo")
    app.sees("past.png: 1 crack")
    app.select_image(save(tmp_path / "other.png", visit([LOWER], wall=surface(2)).photo.pixels), "Select the current")
    app.sees("Inconclusive. The photos could not be aligned")


def test_a_visit_is_saved_compared_deleted_restored_and_exported(app, tmp_path):
    library = Library(tmp_path / "library")
    first = keep(library, visit([SHORT], VIEW, mm_per_px=0.2), temperature_c=20.0)
    app.select_image(save(tmp_path / "now.png", visit([UPPER]).photo.pixels))
    app.sees("1 crack,")
    app.click("Save to a spot")
    app.click("Mill bridge")
    app.click("Pier 2")
    app.type("Taken on", "03/04/2021")
    app.click("Save and compare")
    app.sees("can be read two ways")
    app.type("Taken on", "1.6.2022")
    app.type("Temperature", "-2,5")
    app.click("Leakage")
    app.click("I have checked")
    app.click("Save and compare")
    app.sees("Active since 2020-06-01. Crack A is")
    app.sees("22.5 °C colder")
    app.sees("mm a year")
    with library.reading() as store:
        remarks = lists.visits(store, first.spot_id)[1].remarks
    assert (remarks.tags, remarks.is_checked, remarks.taken_at.month) == (("Leakage",), True, 6)

    app.click("Actions for 2022-06-01")
    app.click("Delete")
    app.click("Undo")
    app.click("See the change")
    app.sees("Active. Crack A is")
    app.click("Library")
    app.click("Actions for 2020-06-01")
    app.click("Open")
    app.sees("from the library")

    app.click("Library")
    app.click("Back")
    app.sees("to pin spots on")
    export = app.download("More actions", "Export this structure")
    app.click("Back")
    app.sees("Active or over the limit")
    app.click("More actions")
    app.select_image(export.path(), "Import")
    app.sees("0 inspections added, 0 updated, 2 already there")


def test_a_gauge_is_drawn_with_two_taps_read_and_removed(browser, url, tmp_path):
    library = Library(tmp_path / "library")
    for year, opening_px in ((2020, 0), (2021, 2)):
        keep(library, opened(UPPER, opening_px, mm_per_px=0.1), year)
    app = App(browser, url, 390, 1500)
    for name in ("Library", "Mill bridge/Pier 2", "Draw a gauge"):
        app.click(name)
    for offset_px in (-20, 20):
        app.drag(SIZE, UPPER.points[270] + (0, offset_px), on="Photo with gauges")
    app.sees(re.compile(r"Opening \+0\.(19|20|21) ± 0\.0\d mm"))
    assert app.misfits() == []
    for name in ("Back", "Gauge 1", "Remove", "Remove it"):
        app.click(name)
    app.control("Remove").wait_for(state="detached")
    with library.reading() as store:
        assert [each.remarks.gauges for each in lists.visits(store, 1)] == [(), ()]
    app.page.close()
