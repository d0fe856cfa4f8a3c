import json
from functools import partial
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

from hairline.cli.main import main
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import inspect
from hairline.job.details import JobDetails
from hairline.library.library import Library
from hairline.library.places import set_overview, set_pin
from hairline.report import of_photos
from hairline.report.subject import Commission, Subject
from hairline.survey.summary import Summary
from tests.visits import LOWER, UPPER, file_of, keep, part, viewpoint, visit
from tests.walls import gps_tags, pages_of, save

COMMISSION = Commission("Mill bridge", JobDetails(), SCHEMES["eurocode"], "mm")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))


def test_a_surveys_report_says_what_was_found_where_and_by_whom():
    names = ["Żółć Ελλάδα Київ.jpg", "橋 {nb} **b**.jpg", "sound.jpg"]
    for number, (name, strokes) in enumerate(zip(names, ([part(UPPER, 0, 1, 2)], [LOWER], []), strict=True)):
        save(Path("bridge", name), visit(strokes).photo.pixels, quality=95, exif=gps_tags(51.5, -0.1 + number / 1000))
    Path("bridge/bad.jpg").write_text("not a photo")
    assert main(["inspect", "bridge", "--out", "out", "--mm-per-px", "0.1", "--report", "--inspector", "Ærø Ŧest"]) == 1
    first, *rest = pages_of("out/report.pdf")
    width = json.loads(Path("out/Żółć Ελλάδα Київ.json").read_text())["cracks"][0]["width_mm"]
    for words in (
        "Inspected by Ærø Ŧest",
        "Photographed 2026-09-14",
        "No result has been marked as checked",
        "2 cracks found in 2 of 3 photos",
        f"The widest is {width['max']:.2f} ± {width['uncertainty']:.2f} mm, in {names[0]}",
        "Over the limit: 1 photo",
        "Not inspected: 1 photo",
    ):
        assert words in first
    order = [
        "Each mark is the camera",
        f"1. {names[0]}",
        "Scale as typed: 0.1 mm/px",
        "2. 橋 {nb} **b**.jpg",
        "sound.jpg",
        "bad.jpg not a photo",
        "Cracks were found with",
    ]
    places = [" ".join(rest).index(words) for words in order]
    assert places == sorted(places)


def test_with_no_scale_a_report_has_no_millimetre_but_the_limit_and_calls_nothing_harmless():
    inspection = visit([UPPER])
    findings = findings_of(inspection, COMMISSION.scheme)
    text = " ".join(pages_of(of_photos.photo_report(COMMISSION, inspection.photo, findings, True)))
    assert (text.count(" mm"), "(0.30 mm)" in text) == (1, True)
    assert "may be over any limit" in text and "has checked the result" in text
    assert "Within" not in text and "Weak" not in text


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 3)])
def test_a_photo_of_any_shape_has_a_report(size):
    inspection = inspect(Photo("\udcff\0\u202e\u05e9\u05dc", np.zeros((*size, 3), np.uint8)), np.zeros(size, np.uint8))
    assert (
        "No cracks found in the photo"
        in pages_of(
            of_photos.photo_report(COMMISSION, inspection.photo, findings_of(inspection, COMMISSION.scheme), False)
        )[0]
    )


def test_many_photos_share_the_size_that_a_report_may_have(monkeypatch):
    monkeypatch.setattr(of_photos, "_LARGE", 0)
    monkeypatch.setattr(of_photos, "_PICTURE_BYTES", of_photos._PICTURE_BYTES * 40 / 2000)
    subjects = []
    inspection = visit([UPPER, LOWER], mm_per_px=0.2)
    findings = findings_of(inspection, COMMISSION.scheme)
    for number in range(40):
        rough = np.random.default_rng(number).integers(256, size=inspection.photo.pixels.shape, dtype=np.uint8)
        loaded = findings, partial(Pyramid, rough)
        subjects.append(Subject(str(number), Summary.of(findings), False, lambda loaded=loaded: loaded, lambda: None))
    report = of_photos.Inspected("Crack survey", COMMISSION, subjects).report().file("report.pdf")
    pictures = [
        each for page in pypdfium2.PdfDocument(report) for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    ]
    assert len(pictures) == 40
    assert len(report) < 25e6 * 40 / 2000


def test_a_comparisons_report_gives_the_verdict_of_its_figures():
    past = save(Path("past.png"), visit([part(UPPER, 0, 0.7)], viewpoint(10, 0.9)).photo.pixels)
    current = save(Path("now.png"), visit([UPPER]).photo.pixels)
    assert main(["compare", str(past), str(current), "--out", ".", "--mm-per-px", "0.2", "--report"]) == 0
    first, *rest = pages_of("report.pdf")
    assert f"Active. {json.loads(Path('comparison.json').read_text())['reason']}" in first
    assert "Crack 1 Longer Length +" in " ".join(rest)


def test_a_structures_report_has_each_spot_and_charts_where_there_is_history(capsys):
    library = Library()
    keep(library, visit([part(UPPER, 0, 0.7)], viewpoint(10, 0.9), mm_per_px=0.22), 2020)
    latest = keep(library, visit([UPPER]), 2022, notes="Damp <b>below</b>", is_checked=True)
    keep(library, visit([LOWER]), 2021, spot="Deck")
    with library.writing() as store:
        set_overview(store, 1, file_of(visit([])), "plan.png")
        set_pin(store, latest.spot_id, 200, 200)
    command = ["library", "report", "mill bridge", "--out", "mill.pdf"]
    assert [main(command), main(command)] == [0, 2]
    first, *rest = pages_of("mill.pdf")
    assert "Active, with a crack that has grown: 1 spot (Pier 2)" in first and "Visited only once: 1 spot" in first
    for words in (
        "Scale from another visit",
        "Damp <b>below</b>",
        "mm a year",
        "2020-06-01 2022-06-01",
        "Photos with no scale 2. Deck",
    ):
        assert words in " ".join(rest)
