"""Reloads, double clicks, small screens and closed tabs lose nothing and stop nothing."""

import random
import re

from playwright.sync_api import expect

from hairline.cli.main import main
from hairline.library.library import Library
from hairline.survey import folders
from tests.browser import App, served
from tests.visits import LOWER, SIZE, UPPER, keep, surface, visit
from tests.walls import pages_of, save

HOLD_THE_NEXT = """words => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        if (!new TextDecoder().decode(message).includes(words)) return send.call(this, message);
        WebSocket.prototype.send = send;
        window.letGo = () => send.call(this, message);
    };
}"""

# The page's next message is its last on that connection.
DROP_THE_CONNECTION = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function () {
        WebSocket.prototype.send = send;
        this.close();
    };
}"""


def photos_in(folder, count):
    for number in range(count):
        save(folder / f"{number:02}.jpg", visit([UPPER], wall=surface(10 + number)).photo.pixels, quality=95)
    return folder


def test_a_survey_outlasts_reloads_at_any_moment_and_a_tab_closed_on_a_photo(browser, tmp_path):
    pause = random.Random(16)
    with (tmp_path / "errors.txt").open("w") as errors, served(tmp_path, "app", "--web", stderr=errors) as url:
        app = App(browser, url, 900, 500)
        app.click("Survey")
        app.select_image(photos_in(tmp_path / "Bridge", 16), "Select Folder")
        app.sees(re.compile(r"cracks? in \d"))
        for _ in range(3):
            app.page.wait_for_timeout(pause.uniform(0, 600))
            app.reload()
        app.sees("16 cracks in 16 of 16 photos")

        app.page.mouse.move(500, 350)
        app.page.mouse.wheel(0, 500)
        app.page.wait_for_timeout(1000)
        tile = app.page.get_by_role("button", name=re.compile(r"^\d\d.jpg")).nth(6)
        name, top = tile.text_content()[:6], tile.bounding_box()["y"]
        tile.dispatch_event("click")
        app.click("Back to the survey")
        app.sees("Tap a photo to check it")
        app.page.wait_for_timeout(1000)
        assert abs(app.control(name).bounding_box()["y"] - top) < 30

        app.control(name).dispatch_event("click")
        app.sees("1 crack,")
        app.page.close()
        again = App(browser, url, 900, 500)
        again.click("Survey")
        again.click("Bridge")
        again.sees("16 cracks in 16 of 16 photos")
        again.page.close()
    assert (tmp_path / "errors.txt").read_text() == ""


def test_photos_that_a_reload_kept_from_being_copied_are_named_and_can_be_replaced(app, tmp_path):
    folder, uploads = photos_in(tmp_path / "Bridge", 5), []

    def hold_the_third(route):
        uploads.append(route)
        if len(uploads) != 3:
            route.continue_()

    # It stays, since a page that is loading can hang when a route is taken away.
    app.page.route("**/upload/*", hold_the_third)
    app.click("Survey")
    app.select_image(folder, "Select Folder")
    app.sees("Copying photo 3 of 5")
    while len(uploads) < 3:
        app.page.wait_for_timeout(50)
    app.reload()
    app.sees("2 cracks in 2 of 2 photos (3 more not inspected)")
    app.click("Report")
    assert "Not inspected: 3 photos" in pages_of(app.download("Save the report").path())[0]
    app.click("Actions for")
    app.select_image(save(tmp_path / "again.jpg", visit([LOWER]).photo.pixels), "Replace")
    app.sees("3 cracks in 3 of 3 photos (2 more not inspected)")
    app.click("Actions for")
    app.click("Take out")
    app.sees("(1 more not inspected)")
    app.click("Put back the 1 photo")
    app.sees("(2 more not inspected)")


def test_a_scale_and_corrections_outlast_save_png_another_model_and_the_end_of_the_app(browser, tmp_path):
    photo = save(tmp_path / "wall.png", visit([UPPER, LOWER]).photo.pixels)
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 667, 375)
        app.select_image(photo)
        app.sees("2 cracks,")
        correct, scale = (app.control(name).bounding_box() for name in ("Correct", "No scale yet"))
        assert correct["x"] + correct["width"] <= scale["x"]
        for _ in range(2):
            app.control("No scale yet").dispatch_event("click")
        app.click("Size of one pixel")
        app.type("Size of one pixel", "0.1")
        app.click("Set scale")
        app.sees("Scale as typed")
        expect(app.page.get_by_text("Set the scale")).to_have_count(0)
    app.page.close()
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 1200, 900, first_words="Scale as typed")
        app.click("Correct")
        app.drag(SIZE, LOWER.points[100])
        app.sees("1 correction made")
        app.click("Trace")
        app.drag(SIZE, (100, -60), (300, -60), (600, -60))
        app.download("Save PNG")
        app.click("Settings")
        app.click("Model")
        app.click("cyclegan")
        app.sees("wall.png has been inspected again with this model")
    app.page.close()
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 1200, 700, first_words="1 correction made")
        app.sees("Scale as typed")
        assert b'"model": "cyclegan"' in app.download("More exports", "All measures").path().read_bytes()
        app.page.close()


def test_saving_a_survey_again_keeps_the_notes_and_other_places_get_spots_of_their_own(browser, tmp_path, capsys):
    library, known = Library(tmp_path / "library"), visit([UPPER], mm_per_px=0.1)
    keep(library, known, notes="By the drain")
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/a.png").write_bytes(next((library.folder / "photos").glob("*.png")).read_bytes())
    save(tmp_path / "photos/b.png", visit([LOWER], wall=surface(5)).photo.pixels)
    main(["inspect", str(tmp_path / "photos"), "--out", str(tmp_path / "out")])
    with served(tmp_path, "app", "--web", "--survey", tmp_path / "out") as url:
        app = App(browser, url, 900, 800, first_words="2 cracks in 2 of 2 photos")
        for name in ("Choose all", "More for the chosen", "Save to the library"):
            app.click(name)
        app.type("Structure", "Mill bridge")
        app.type("Spot", "Pier 2")
        app.click("Save")
        app.sees("1 of them showed another place")
        app.page.close()
    capsys.readouterr()
    main(["library", "list", "drain", "--library", str(library.folder)])
    assert re.fullmatch(r"Mill bridge/Pier 2: widest 0.2\d mm, 1 visit, last on 2020-06-01\n", capsys.readouterr().out)


def test_a_tap_that_is_on_its_way_while_the_surveys_are_listed_anew_opens_its_survey(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))
    folders.new_survey("Bridge")
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 900, 500)
        app.click("Survey")
        app.sees("Bridge")
        folders.new_survey("Culvert")
        app.page.evaluate(HOLD_THE_NEXT, "click")
        app.click("Bridge")
        app.click("Survey")
        app.sees("Culvert")
        app.page.evaluate("letGo()")
        app.sees("All surveys")
        app.page.close()


def test_a_camera_that_answers_after_cancel_and_a_dropped_connection_leave_select_image_working(app, tmp_path):
    connections = []
    app.page.on("websocket", lambda each: connections.append(each))
    app.page.evaluate(HOLD_THE_NEXT, "CameraException")
    app.click("Take Photo")
    app.page.wait_for_function("'letGo' in window")
    app.click("Cancel")
    app.sees("Try a sample")
    app.page.evaluate("letGo()")
    app.page.wait_for_timeout(1500)
    assert (connections, app.control("OK").count()) == ([], 0)

    app.page.evaluate(DROP_THE_CONNECTION)
    with app.page.expect_websocket():
        app.click("Settings")
    app.page.wait_for_timeout(3000)
    app.click("Inspect")
    app.select_image(photos_in(tmp_path, 1) / "00.jpg")
    app.sees("1 crack,")
