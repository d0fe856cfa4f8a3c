"""However areas are marked, cut and joined, each part of the surface counts once and none is lost."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.change.areas import Marked, area_changes
from hairline.geometry.homography import similarity
from hairline.geometry.regions import as_outline
from hairline.grading.findings import findings_of
from hairline.grading.quantities import area_totals
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import AreaMark, Region
from hairline.inspection.marking import answer_on_area, brushed, described
from hairline.inspection.pipeline import Detection, inspect_detected
from hairline.inspection.serialiser import correction_from, correction_values, packed, unpacked
from hairline.mapping.areas import joined_areas
from hairline.mapping.placed import Placed
from hairline.mapping.surface import surface_of
from hairline.measurement.defects import KINDS, Area, kind_called
from hairline.measurement.scale import Scale
from hairline.measurement.size import area_size_of
from hairline.presentation.wording import Units, area_answer, defect_name

SPALL, LEAK = KINDS["spalling"], KINDS["leakage"]
SHAPE = (500, 800)


def box(left, top, right, bottom, kind=LEAK, number=1, **fields):
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Area(kind=kind, id=number, model_confidence=0.99, outlines=(as_outline(corners),), **fields)


def found(*areas, mask=None):
    mask = np.zeros(SHAPE, np.uint8) if mask is None else mask
    photo = Photo("wall.png", cv2.cvtColor(170 - mask // 2, cv2.COLOR_GRAY2RGB))
    return inspect_detected(photo, Detection(mask, 0.5, mask, areas=areas), "default")


def brush(inspection, *points, width_px=40, adds=True, kind=LEAK):
    mark = brushed(inspection, kind, np.array(points, float), width_px, adds=adds)
    return inspection.corrected_by(correction_from(unpacked(packed(correction_values(mark))))) if mark else inspection


def total_px2(areas):
    return sum(area_size_of(area, None).area for area in areas)


def test_rubbing_through_an_area_leaves_both_parts_and_one_undo_joins_them():
    cut = brush(found(box(100, 100, 700, 400)), (350, 50), (350, 450), width_px=10, adds=False)
    assert (len({area.id for area in cut.areas}), total_px2(cut.areas)) == (2, pytest.approx(590 * 300, rel=0.02))
    assert len(cut.with_corrections(()).areas) == len(cut.corrections) == 1


def test_areas_that_a_stroke_or_a_new_kind_joins_become_one_with_all_their_notes():
    two = brush(brush(found(), (100, 100), (200, 100)), (400, 100), (500, 100))
    for area, note, depth_mm in zip(two.areas, "ab", (30, 12), strict=True):
        two = two.corrected_by(described(two, area, LEAK, note, depth_mm))
    (one,) = brush(two, (150, 100), (450, 100)).areas
    assert (sorted(one.note.split("; ")), one.depth_mm) == (["a", "b"], 30)

    crossed = brush(brush(found(), (100, 100), (300, 100)), (200, 50), (200, 150), kind=SPALL)
    spall = next(area for area in crossed.areas if area.kind == SPALL)
    assert len(crossed.corrected_by(described(crossed, spall, LEAK, "", None)).areas) == 1


POINT = st.tuples(st.integers(60, 740), st.integers(60, 440))


@given(st.lists(st.tuples(POINT, POINT), min_size=1, max_size=5))
def test_any_strokes_add_up_to_what_they_cover(strokes):
    inspection, covered = found(), np.zeros(SHAPE, np.uint8)
    for start, end in strokes:
        inspection = brush(inspection, start, end, width_px=60)
        cv2.line(covered, start, end, 1, 60)
    assert total_px2(inspection.areas) == pytest.approx(covered.sum(), rel=0.05)


@pytest.mark.parametrize("index", [0, 1])
def test_each_arm_of_an_area_that_a_region_cuts_is_noted_or_removed_by_itself(index):
    bent = brush(found(), (100, 100), (700, 100), (700, 300), (100, 300))
    cut = bent.corrected_by(Region(np.array([(200.0, 0), (500, 499)])))
    noted = cut.corrected_by(described(cut, cut.areas[index], LEAK, "Wet", None))
    removed = cut.corrected_by(answer_on_area(cut.areas[index], is_real=False))
    for inspection, arms in ((cut, 2), (noted, 2), (removed, 1)):
        assert len({area.id for area in inspection.areas}) == arms
        assert total_px2(inspection.areas) == pytest.approx(arms * 300 * 40, rel=0.06)
    assert sorted(area.note for area in noted.areas) == ["", "Wet"]


def test_a_word_on_one_rest_of_the_models_area_leaves_the_other():
    parted = found(box(100, 100, 700, 400)).corrected_by(AreaMark(box(420, 80, 480, 420, number=2, is_confirmed=True)))
    noted = parted.corrected_by(described(parted, parted.areas[0], LEAK, "Wet", None))
    removed = parted.corrected_by(answer_on_area(parted.areas[0], is_real=False))
    assert total_px2(noted.areas) == pytest.approx(600 * 300 + 60 * 40, rel=0.02)
    assert total_px2(removed.areas) == pytest.approx(220 * 300 + 60 * 340, rel=0.02)


def test_an_area_past_the_reach_of_the_cards_scale_is_named_and_in_no_total():
    tilted = Scale("card", np.array([(1, 0, 0), (0, 1, 0), (0, 0.004, -1.0)]), 0.01, (400, 490))
    findings = findings_of(found(box(100, 100, 300, 255)).with_scale(tilted), SCHEMES["eurocode"])
    assert (area_totals(findings)[0].area, area_answer(findings, Units("mm"))) == (
        0,
        "1 leak, 1 too far to be measured",
    )


@pytest.mark.parametrize(
    ("change", "counted_px2"),
    [
        (lambda photo: None, 700 * 200),
        (lambda photo: described(photo, photo.areas[0], LEAK, "Wet", None), 700 * 200),
        (lambda photo: answer_on_area(photo.areas[0], is_real=False), 100 * 200),
    ],
)
def test_a_word_on_an_area_holds_on_the_map_as_far_as_its_photo_shows(change, counted_px2):
    first, second = found(box(200, 100, 799, 300)), found(box(0, 100, 500, 300))
    first = first.corrected_by(mark) if (mark := change(first)) else first
    (area,) = joined_areas([Placed(first, np.eye(3)), Placed(second, similarity((400, 0)))])
    assert total_px2([area]) == pytest.approx(counted_px2, rel=0.03)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda photo: answer_on_area(photo.areas[0], is_real=False), []),
        (lambda photo: described(photo, photo.areas[0], SPALL, "", None), [("spalling", 200 * 200)]),
        (
            lambda photo: brushed(photo, LEAK, np.array([(500.0, 50), (500, 350)]), 100, adds=False),
            [("leakage", 150 * 200)],
        ),
    ],
)
def test_of_an_area_that_is_accepted_in_two_photos_the_later_word_holds(change, expected):
    first, second = (found(box(left, 100, left + 200, 300, is_suspected=True)) for left in (500, 100))

    def on_the_map():
        return surface_of("", [Placed(first, np.eye(3)), Placed(second, similarity((400, 0)))], (1200, 500), None)

    assert len(on_the_map().areas_to_check()) == 1
    first, second = (each.corrected_by(answer_on_area(each.areas[0], is_real=True)) for each in (first, second))
    first = first.corrected_by(change(first))
    sizes = [(area.kind.key, pytest.approx(total_px2([area]), rel=0.04)) for area in on_the_map().result.areas]
    assert expected == sizes
    second = brush(second, (200, 200), (250, 200))
    assert total_px2(area for area in on_the_map().result.areas if area.kind == LEAK) == pytest.approx(
        200 * 200, rel=0.04
    )


def test_rubbing_out_cuts_each_area_of_its_kind_and_accepts_none_of_another():
    three = found(
        box(100, 50, 700, 150), box(100, 200, 700, 300, number=2), box(100, 350, 700, 450, SPALL, 3, is_suspected=True)
    )
    cut = brush(three, (400, 10), (400, 490), adds=False)
    assert [area.is_suspected for area in cut.areas] == [False] * 4 + [True]
    assert brushed(three, LEAK, np.array([(400.0, 400)]), 40, adds=False) is None


def test_the_rest_of_a_suspected_area_is_still_to_be_checked_when_one_photos_part_is_accepted():
    first, second = found(box(200, 100, 799, 300, is_suspected=True)), found(box(0, 100, 500, 300, is_suspected=True))
    first = first.corrected_by(answer_on_area(first.areas[0], is_real=True))
    areas = joined_areas([Placed(first, np.eye(3)), Placed(second, similarity((400, 0)))])
    assert [(area.is_suspected, total_px2([area])) for area in areas] == [
        (False, pytest.approx(600 * 200, rel=0.03)),
        (True, pytest.approx(100 * 200, rel=0.03)),
    ]


def test_the_same_ground_divided_otherwise_has_not_grown():
    past, current = (
        Marked.of(found(box(100, 100, at, 400), box(at + 4, 100, 700, 400, number=2))) for at in (300, 500)
    )
    changes = area_changes(past, current, lambda points: points, 1, None)
    assert sum(each.growth.px for each in changes if each.growth) == pytest.approx(0, abs=1000)
    assert [each.past_ids for each in changes] == [(1, 2), (1, 2)]


@pytest.mark.parametrize(
    ("start", "end", "counted", "suspected"),
    [
        ((150, 150), (650, 150), 0, 0),
        ((150, 130), (650, 130), 0, 1),
        ((150, 83), (650, 217), 1, 0),
        ((150, 115), (650, 185), 0, 1),
    ],
)
def test_only_a_line_that_follows_a_spalls_outline_is_its_rim_and_one_near_it_is_in_doubt(
    start, end, counted, suspected
):
    spall = AreaMark(box(100, 150, 700, 480, SPALL, is_confirmed=True, edge_error_px=22))
    marked = found(mask=cv2.line(np.zeros(SHAPE, np.uint8), start, end, 255, 3)).corrected_by(spall)
    whole = [pytest.approx(np.hypot(*np.subtract(end, start)), rel=0.03)]
    assert [crack.length_px for crack in marked.cracks] == whole * counted
    assert [crack.length_px for crack in marked.suspected] == whole * suspected


@pytest.mark.parametrize(
    ("typed", "name"),
    [("ASR gel", "ASR gel"), ("Fuß", "Fuß"), ("H2S Type B", "H2S type B"), ("Failed Repair", "Failed repair")],
)
def test_a_kind_of_ones_own_keeps_its_letters(typed, name):
    kind = kind_called(typed)
    assert (kind_called(kind.key), kind.title) == (kind, name)
    assert defect_name(box(0, 0, 9, 9, kind)) == f"{name} area 1"
