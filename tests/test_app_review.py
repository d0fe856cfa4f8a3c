"""Suspected cracks in the browser: on the Inspect screen, and in a survey's review."""

import json

import pytest

from hairline.cli.main import main
from tests.browser import App, served
from tests.doubts import FINE, LONG, WIDE, doubted_wall, save_doubting_model
from tests.walls import save


@pytest.fixture
def model_file(tmp_path):
    path = save_doubting_model(tmp_path / "doubting.onnx")
    (tmp_path / "settings.json").write_text(json.dumps({"model": str(path)}))
    return path


def test_a_tap_or_a_key_answers_a_suspected_crack(model_file, app, tmp_path):
    app.select_image(save(tmp_path / "wall.png", doubted_wall()))
    app.sees("2 more to check, up to 7.")
    app.page.keyboard.press("a")
    app.sees("1 branch")
    app.page.keyboard.press("a")
    app.sees("1 more to check, up to 2.")
    app.page.wait_for_timeout(400)
    app.click("Reject")
    app.sees("2 corrections made")
    record = json.loads(app.download("More exports", "All measures").path().read_bytes())
    assert (len(record["cracks"]), record["cracks"][1]["confidence"], record["suspected"]) == (2, 1, [])


def test_a_review_goes_through_a_survey_and_its_answers_reach_the_files(model_file, browser, tmp_path):
    for name, strokes in {"all": (LONG, WIDE, FINE), "fine": (FINE,)}.items():
        save(tmp_path / "photos" / f"{name}.png", doubted_wall(strokes))
    out = tmp_path / "out"
    main(["inspect", str(tmp_path / "photos"), "--out", str(out), "--model", str(model_file), "--mm-per-px", "0.1"])
    with served(tmp_path, "app", "--web", "--survey", str(out)) as url:
        app = App(browser, url, 390, 844, first_words="3 suspected cracks to check")
        app.click("Review 4 cracks")
        app.sees("It would worsen the photo's grade. all.png")
        assert app.misfits() == []
        app.control("Reject").evaluate("button => { button.click(); setTimeout(() => button.click(), 100) }")
        app.page.wait_for_timeout(1000)
        app.sees("3 to review")
        app.click("Undo the last answer")
        app.sees("It would worsen the photo's grade. all.png")
        app.click("Accept")
        app.sees("2 to review")
        app.page.wait_for_timeout(400)
        app.page.keyboard.press("r")
        app.sees("1 to review")
        app.click("Skip this one")
        app.sees("You skipped 1 crack.")
        app.click("Back to the survey")
        app.sees("1 suspected crack to check")
        app.sees("Over the limit: 1")
        app.page.close()
    records = [json.loads((out / f"{name}.json").read_bytes()) for name in ("all", "fine")]
    assert [sum(len(each[key]) for each in records) for key in ("cracks", "suspected")] == [2, 1]
