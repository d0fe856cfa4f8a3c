"""Spalls, rust and other areas: marking, sizes, growth, files and the shipped model."""

import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hairline.change.pair import compare
from hairline.cli.main import main
from hairline.geometry.regions import Raster, as_outline, regions_of
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.inspection import pipeline
from hairline.inspection.marking import answer_on_area, brushed, described, looped, tapped
from hairline.inspection.pipeline import Detection, inspect, inspect_detected
from hairline.library import lists
from hairline.library.area_trends import area_trends
from hairline.library.library import Library
from hairline.measurement.defects import KINDS, Area, kind_called
from hairline.presentation.exports.area_picture import areas_png
from hairline.presentation.wording import Units
from hairline.survey.review import answered, open_questions
from hairline.survey.summary import Summary
from hairline.survey.survey import Done
from tests.sweeps import SHORT, cracked, photograph_all, surfaces_in
from tests.visits import SIZE, UPPER, keep, surface, viewpoint, visit
from tests.walls import pages_of, save

SPALL, MIDDLE = KINDS["spalling"], np.array([360, 370])
SHARED = Path(__file__).parents[2] / "shared/data"


def ring(radius_px, middle=MIDDLE):
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    return middle + radius_px * np.column_stack([np.cos(angles), np.sin(angles)])


def stained(radius_px):
    def stain(scene):
        inside = cv2.circle(np.zeros(scene.shape[:2], np.uint8), MIDDLE.tolist(), radius_px, 1, -1)
        return np.where(inside[..., None], scene * (0.8, 0.5, 0.3), scene).astype(np.uint8)

    return stain


def marked(radius_px=80, kind=SPALL, **options):
    inspection = visit([UPPER], then=stained(radius_px), **options)
    return inspection.corrected_by(looped(inspection, kind, ring(1.2 * radius_px, MIDDLE + 6)))


def size_of(inspection):
    (finding,) = findings_of(inspection, SCHEMES["eurocode"]).areas
    return finding.size


def test_a_rough_loop_snaps_to_the_area_and_gives_its_size_in_millimetres():
    size = size_of(marked(mm_per_px=0.5))
    assert size.area == pytest.approx(np.pi * 40**2, rel=0.05)
    assert (size.length, size.breadth) == pytest.approx((80, 80), rel=0.05)


def test_a_tap_snaps_to_the_area_and_leaves_the_crack_as_it_was():
    before = visit([UPPER], then=stained(80))
    after = before.corrected_by(tapped(before, KINDS["rust"], MIDDLE + 20))
    assert size_of(after).area == pytest.approx(np.pi * 80**2, rel=0.08)
    assert np.array_equal(after.mask, before.mask)


def test_a_brush_adds_and_rubs_out_and_an_area_can_be_removed():
    first, line = marked(), np.array([MIDDLE, MIDDLE + np.array([200, 0])], float)
    more = first.corrected_by(brushed(first, SPALL, line, 20, adds=True))
    less = first.corrected_by(brushed(first, SPALL, line, 20, adds=False))
    assert size_of(more).area - size_of(first).area == pytest.approx(120 * 20 + 157, rel=0.15)
    assert size_of(first).area - size_of(less).area == pytest.approx(80 * 20 + 157, rel=0.15)
    assert not first.corrected_by(answer_on_area(first.areas[0], is_real=False)).areas


def test_the_rim_of_a_spall_is_no_crack_but_a_crack_that_crosses_it_is():
    mask, pixels = np.zeros(SIZE[::-1], np.uint8), stained(80)(surface())
    cv2.ellipse(mask, MIDDLE.tolist(), (80, 80), 0, 0, 150, 255, 3)
    cv2.line(mask, (360, 450), (360, 480), 255, 3)  # a stub, which is no crack once the rim has gone
    cv2.line(mask, (360, 60), (360, 330), 255, 3)
    photo = Photo("wall.png", np.where(mask[..., None], pixels // 4, pixels))
    before = inspect_detected(photo, Detection(mask, 0.5, mask), "default")
    after = before.corrected_by(looped(before, SPALL, ring(95)))
    assert len(before.cracks) == 2
    assert [crack.length_px for crack in after.cracks] == [pytest.approx(270, abs=8)]


def test_a_suspected_spall_puts_the_line_along_its_rim_in_doubt_until_it_is_rejected():
    mask = cv2.ellipse(np.zeros(SIZE[::-1], np.uint8), MIDDLE.tolist(), (80, 80), 0, 0, 150, 255, 3)
    spall = Area(
        kind=SPALL, id=1, model_confidence=0.9, is_suspected=True, outlines=(as_outline(ring(82)),), edge_error_px=5
    )
    photo = Photo("wall.png", np.where(mask[..., None], surface() // 4, surface()))
    before = inspect_detected(photo, Detection(mask, 0.5, mask, areas=(spall,)), "default")
    rejected, accepted = (before.corrected_by(answer_on_area(spall, is_real=each)) for each in (False, True))
    assert [(len(each.cracks), len(each.suspected)) for each in (before, rejected, accepted)] == [
        (0, 1),
        (1, 0),
        (0, 0),
    ]


def test_growth_is_measured_between_viewpoints_within_its_uncertainty():
    (change,) = compare(marked(60), marked(90, view=viewpoint(turn=3))).comparison.areas
    assert change.growth.px == pytest.approx(np.pi * (90**2 - 60**2), rel=0.1)
    assert change.growth.px > change.growth.uncertainty_px > 0


def test_an_edge_that_has_moved_a_little_is_not_taken_for_the_cameras_doing():
    wall = surface(grain=0.3)
    past, current = (marked(radius_px, wall=wall) for radius_px in (80, 88))
    (change,) = compare(past, current).comparison.areas
    assert change.growth.px == pytest.approx(size_of(current).area - size_of(past).area, rel=0.05)


def test_the_library_keeps_a_kind_of_ones_own_with_its_note_and_depth_and_reports_it(tmp_path):
    library, kind = Library(tmp_path / "library"), kind_called("Failed <b>repair")
    for year, radius_px in ((2020, 60), (2021, 90)):
        inspection = marked(radius_px, kind, mm_per_px=0.5)
        keep(
            library, inspection.corrected_by(described(inspection, inspection.areas[0], kind, "=1+1 drummy", 12)), year
        )
    with library.reading() as store:
        (trend,) = area_trends(lists.visits(store, lists.spots(store)[0].id))
    assert trend.size.sizes == pytest.approx([np.pi * 30**2, np.pi * 45**2], rel=0.08)
    assert (
        main(["library", "report", "Mill bridge", "--out", str(tmp_path / "r.pdf"), "--library", str(library.folder)])
        == 0
    )
    text = " ".join(" ".join(pages_of((tmp_path / "r.pdf").read_bytes())).split())
    assert "ailed <b>repair" in text
    assert "=1+1 drummy" in text
    assert "the photo has no date of its own" in text
    assert "With an area that has grown: 1 spot (Pier 2)." in text
    assert main(["library", "data-set", "--out", str(tmp_path / "set"), "--library", str(library.folder)]) == 0
    with Image.open(min((tmp_path / "set").rglob("defects/*.png"))) as picture:
        assert np.asarray(picture)[370, 360] == json.loads(picture.info["kinds"])["failed <b>repair"]


def test_the_picture_of_areas_has_the_numbers_of_the_public_sets():
    inspection = marked(kind=KINDS["leakage"])
    numbers = np.asarray(Image.open(io.BytesIO(areas_png(inspection.photo, inspection.areas))))
    assert (np.unique(numbers).tolist(), np.sum(numbers == 3)) == ([0, 3], pytest.approx(np.pi * 80**2, rel=0.06))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(30, 3000), st.floats(0.2, 0.7))
def test_a_region_with_a_hole_keeps_its_area_through_a_raster(radius_px, hole):
    outlines = as_outline(ring(radius_px)), as_outline(ring(hole * radius_px))
    raster = Raster(outlines)
    ((outer, inner),) = raster.regions(raster.filled([outlines]))
    assert cv2.contourArea(outer) - cv2.contourArea(inner) == pytest.approx(
        np.pi * radius_px**2 * (1 - hole**2), rel=0.07
    )
    assert regions_of(np.zeros((5, 5), np.uint8), np.eye(3)) == []


def test_sound_concrete_gets_no_area(model):
    assert not inspect(Photo("wall.png", surface()), model).areas


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real photos")
def test_the_shipped_model_finds_real_rust_unless_cracks_only_are_wanted(tmp_path):
    labels = {path.stem: np.asarray(Image.open(path)) == 2 for path in (SHARED / "bridges/val/defects").iterdir()}
    stem = max(labels, key=lambda each: labels[each].mean())
    photo = str(next((SHARED / "bridges/val/images").glob(f"{stem}.*")))
    assert main(["inspect", photo, "--out", str(tmp_path), "--mm-per-px", "1", "--report", "--dxf"]) == 0
    found = np.asarray(Image.open(tmp_path / f"{stem}.defects.png")) == 2
    assert (found & labels[stem]).sum() / (found | labels[stem]).sum() > 0.6
    assert "rust" in (tmp_path / "defects.csv").read_text(encoding="utf-8-sig").casefold()
    assert main(["inspect", photo, "--out", str(tmp_path), "--cracks-only"]) == 0
    assert not list(tmp_path.glob("*defects*"))


@pytest.mark.slow
def test_an_inspector_marks_describes_and_exports_an_area(app, tmp_path):
    app.select_image(save(tmp_path / "wall.png", visit([UPPER], then=stained(80)).photo.pixels))
    app.sees("1 crack")
    app.click("Correct")
    app.click("Area")
    app.drag(SIZE, *ring(96)[::5].tolist())
    app.sees("1 spall")
    app.click("Kind of area")
    app.click("A kind of my own")
    app.type("Name of the kind", "Failed repair")
    app.click("Use it")
    app.click("Add")
    app.drag(SIZE, (100, 450), (200, 450))
    app.sees("1 failed repair area")
    app.click("More exports")
    assert "failed repair" in Path(app.download("Area table (CSV)").path()).read_text("utf-8-sig").casefold()


@pytest.mark.parametrize(
    ("unit", "size", "uncertainty", "words"),
    [("px", 217_043, 42_446, "217,000 ± 42,000 px²"), ("mm", 5026, 3, "50.3 ± 0.1 cm²")],
)
def test_an_area_is_written_to_three_digits(unit, size, uncertainty, words):
    assert Units(unit).area(size, uncertainty).replace("\u00a0", " ") == words


def test_a_review_asks_about_a_suspected_area_until_it_is_answered():
    mask = np.zeros(SIZE[::-1], np.uint8)
    spall = Area(kind=SPALL, id=1, model_confidence=0.9, is_suspected=True, outlines=(as_outline(ring(82)),))
    before = inspect_detected(Photo("wall.png", surface()), Detection(mask, 0.5, mask, areas=(spall,)), "default")

    def asked(inspection):
        findings = findings_of(inspection, SCHEMES["eurocode"])
        done = Done(None, "", Summary.of(findings), is_checked=True, is_new=False, is_missing=False)
        return [each.finding_in(findings) for each in open_questions([done])]

    (finding,) = asked(before)
    accepted, rejected = (answered(before, finding, is_real=each) for each in (True, False))
    assert ([area.confidence for area in accepted.areas], rejected.areas) == ([1], ())
    assert asked(accepted) == asked(rejected) == []


def test_a_spall_that_has_grown_between_two_surveys_of_a_wall_is_told(tmp_path, monkeypatch):
    def find_stain(_, photo):
        is_stained = photo.pixels[..., 0] > 1.8 * photo.pixels[..., 2]
        found = regions_of(cv2.medianBlur(is_stained.astype(np.uint8), 9), np.eye(3))
        return tuple(
            Area(kind=SPALL, id=1, model_confidence=0.99, outlines=each, edge_error_px=1) for each in found[:1]
        )

    monkeypatch.setattr(pipeline, "find_areas", find_stain)
    for year, radius_px in ((2020, 60), (2021, 90)):
        photograph_all(tmp_path / f"{year}", stained(radius_px)(cracked([SHORT])), 2, 1, seed=year, most_tilt=3)
        options = "--surface", "Mill/Face", "--date", f"{year}-06-01", "--library", tmp_path / "library"
        (mapped,) = surfaces_in(tmp_path / f"{year}-out", tmp_path / f"{year}", *options)
    comparison = json.loads((tmp_path / "2021-out/surface-1.comparison.json").read_text())
    (change,) = comparison["defects"]
    assert change["area_change_px2"] / mapped["defects"][0]["area_px2"] == pytest.approx(1 - (60 / 90) ** 2, abs=0.04)
    assert "Spall 1 has grown by" in comparison["reason"]
