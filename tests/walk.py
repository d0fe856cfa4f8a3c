"""A whole job, as a new user would do it. The tests check it, and the manual's pictures are taken on it."""

import re

from hairline.core.folders import SAMPLE_PHOTO
from hairline_training.data.sample import sample
from tests.walls import pages_of, save

SIZE = (1900, 2200)


def later_photo(folder):
    """Its name suits Chromium's fake camera too."""
    return save(folder / "later.mjpeg", sample(is_later=True), format="JPEG", quality=90)


def fake_camera(photo):
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={photo}"


def walk(app, later, *, by_camera):
    """Yields the name of each step once it is on screen."""
    yield "welcome"
    app.click("Settings")
    assert app.download("Save the card to print").suggested_filename == "hairline-card.pdf"
    yield "settings"
    app.click("Inspect")
    app.select_image(SAMPLE_PHOTO)
    app.sees("3 cracks,")
    app.sees("Scale from the card")
    yield "first-visit"

    app.click("Correct")
    app.drag(SIZE, (400, 1880))
    app.sees("2 cracks,")
    yield "correcting"
    app.click("Done")
    app.reload()
    app.sees("2 cracks,")
    app.click("Correct")
    app.click("Undo")
    app.sees("3 cracks,")
    app.click("Done")

    app.click("Save to a spot")
    app.type("Structure", "Mill bridge")
    app.type("Spot", "Pier 2")
    app.type("Taken on", "2020-06-01")
    yield "saving"
    app.click("Save and compare")
    app.sees("The first visit")
    yield "spot"

    if by_camera:
        app.page.context.grant_permissions(["camera"])
        app.click("Take Photo")
        app.sees("The last visit's photo")
        yield "camera"
        app.click("Take")
    else:
        app.select_image({"name": "later.jpg", "mimeType": "image/jpeg", "buffer": later.read_bytes()})
    app.sees(re.compile(r"(later|\d\d\.\d\d)\.jpg"))
    app.sees("3 cracks,")
    app.click("Save to a spot")
    app.click("Save and compare")
    app.sees("Active since 2020-06-01")
    yield "growth"
    app.click("See the change")
    app.sees("Active. Crack")
    yield "comparison"

    app.back()
    app.sees("Active since 2020-06-01")
    app.back()
    app.sees("to pin spots on")
    app.control("Pier 2").wait_for()
    yield "structure"
    app.click("More actions")
    app.click("Report")
    app.type("Inspected by", "Site office")
    yield "report"
    report = later.with_name("report.pdf")
    app.download("Save the report").save_as(report)
    first = pages_of(report)[0]
    assert "Inspected by Site office" in first and "Active, with a crack that has grown: 1 spot (Pier 2)" in first
