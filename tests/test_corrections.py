import csv
import io
import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hairline.detection.description import MaskSettings
from hairline.detection.mask import find_mask
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED, own_scheme
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import Region, Sensitivity, Stroke, answer_on, traced
from hairline.inspection.pipeline import Detection, inspect
from hairline.inspection.serialiser import correction_from
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.scale import typed_scale
from hairline.measurement.size import size_of
from hairline.presentation.exports.pictures import mask_png
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.exports.table import crack_rows, cracks_csv
from hairline.storage.format_1 import corrections_from_1
from hairline_training.data.scenes import even_stroke
from tests.visits import LOWER, UPPER, visit
from tests.walls import jagged, share_found, wall


@pytest.fixture
def two_cracks():
    pixels, mask = wall([even_stroke([(60, 150), (460, 150)], 4), even_stroke([(100, 350), (400, 350)], 2)])
    return inspect(Photo("wall.jpg", pixels), mask)


def lengths(inspection):
    return [size_of(crack, None).length for crack in inspection.cracks]


def test_removing_a_crack_leaves_the_other_and_can_be_undone(two_cracks):
    removed = two_cracks.with_corrections([answer_on(two_cracks.cracks[0], two_cracks.mask, is_crack=False)])
    assert lengths(removed) == pytest.approx([300], abs=3)
    assert not removed.mask[:250].any()
    assert np.array_equal(removed.with_corrections([]).mask, two_cracks.mask)


def test_removing_a_ring_spares_the_crack_inside_it():
    ring = even_stroke([(60, 60), (460, 60), (460, 460), (60, 460), (60, 60)], 4)
    pixels, mask = wall([ring, even_stroke([(160, 260), (360, 260)], 3)])
    both = inspect(Photo("", pixels), mask)
    assert lengths(both.with_corrections([answer_on(both.cracks[0], mask, is_crack=False)])) == pytest.approx(
        [200], abs=3
    )


def test_a_removed_crack_leaves_no_rim_or_stub_when_it_fattens_but_a_neighbour_that_joins_it_stays(two_cracks):
    fatter = cv2.dilate(two_cracks.mask, np.ones((9, 9)))
    for x, end in ((100, 120), (200, 110), (300, 20)):
        cv2.line(fatter, (x, 150), (x, end), 255, 3)
    answer_on(two_cracks.cracks[0], two_cracks.mask, is_crack=False).apply(fatter)
    assert lengths(inspect(two_cracks.photo, fatter)) == pytest.approx([300, 115], abs=12)


def test_a_speck_is_neither_graded_nor_the_widest(two_cracks):
    pixels = cv2.circle(two_cracks.photo.pixels.copy(), (250, 250), 12, (10, 10, 10), -1)
    mask = cv2.line(two_cracks.mask.copy(), (248, 250), (252, 250), 255, 3)
    findings = findings_of(inspect(Photo("", pixels), mask).with_scale(typed_scale(1)), own_scheme(10))
    assert [each.grade.name for each in findings.cracks] == ["Within the limit"] * 2 + ["Not graded"]
    assert findings.widest.size.max_width == pytest.approx(4, abs=0.3)


def test_a_crack_traced_outside_the_region_does_not_count(two_cracks):
    corrections = [Region(np.array([(0, 0), (500, 250)])), Stroke(np.array([(100, 350), (400, 350)]), 3, is_crack=True)]
    assert lengths(two_cracks.with_corrections(corrections)) == pytest.approx([400], abs=4)


def test_erasing_across_a_crack_parts_it(two_cracks):
    erased = two_cracks.with_corrections([Stroke(np.array([(200, 100), (200, 200)]), 40, is_crack=False)])
    assert lengths(erased) == pytest.approx([300, 240, 120], abs=6)


def test_a_region_keeps_what_is_in_it_whichever_way_it_was_dragged(two_cracks):
    kept = two_cracks.with_corrections([Region(np.array([(260, 250), (-30, -30)]))])
    assert lengths(kept) == pytest.approx([200], abs=4)
    findings = findings_of(kept.with_scale(typed_scale(1)), own_scheme(1))
    assert findings.length_per_area == pytest.approx(0.2 / (0.26 * 0.25), rel=0.03)


def test_a_rough_trace_snaps_to_the_crack_and_measures_it():
    crack = jagged((60, 240), (460, 280), 2)
    pixels, mask = wall([crack], grain=3)
    drawn = crack.points[::21] + np.random.default_rng(0).uniform(-7, 7, (20, 2)) * (0, 1)
    inspection = inspect(Photo("", pixels), np.zeros_like(mask)).with_corrections([traced(pixels, drawn, 16)])
    assert share_found(crack, inspection.mask) > 0.97
    assert size_of(inspection.cracks[0], None).mean_width == pytest.approx(2, abs=0.25)


def test_sensitivity_brings_a_faint_crack_and_keeps_other_corrections(two_cracks):
    probability = two_cracks.mask.copy()
    probability[250:] //= 4
    found = replace(
        two_cracks, detection=Detection(probability, 0.4, find_mask(probability, 0.4, MaskSettings()))
    ).with_corrections([])
    assert len(found.cracks) == 1
    assert len(found.with_corrections([Sensitivity(1)]).cracks) == 2
    both = found.with_corrections([answer_on(found.cracks[0], found.mask, is_crack=False), Sensitivity(1)])
    assert lengths(both) == pytest.approx([300], abs=3)


@pytest.mark.parametrize("corrected", [False, True])
def test_exports_say_whether_the_result_was_corrected(two_cracks, corrected):
    findings = findings_of(two_cracks.with_corrections([Region(np.array([(0, 0), (300, 500)]))] * corrected), UNSCALED)
    assert json.loads(inspection_json(findings))["corrected"] is corrected
    table = cracks_csv(crack_rows("wall.jpg", findings), "mm").decode("utf-8-sig").splitlines()
    assert next(csv.DictReader(table))["corrected"] == ("yes" if corrected else "no")
    assert ("Comment" in Image.open(io.BytesIO(mask_png(findings.result))).info) is corrected


@given(
    st.lists(
        st.tuples(
            st.lists(st.tuples(st.integers(-20, 740), st.integers(-20, 560)), min_size=1, max_size=3), st.booleans()
        ),
        min_size=1,
        max_size=3,
    )
)
def test_measuring_only_what_a_correction_touched_equals_measuring_all(strokes):
    inspection = rendered_wall()
    for points, is_crack in strokes:
        inspection = inspection.with_corrections(
            [*inspection.corrections, Stroke(np.array(points, float), 9, is_crack)]
        )
    for now in (inspection, inspection.with_corrections(())):
        touched, whole = (
            [
                (size.length, size.max_width)
                for size in (size_of(each, None) for each in sorted(cracks, key=lambda each: each.seed))
            ]
            for cracks in (now.cracks, measure_cracks(now.photo, now.mask))
        )
        assert touched == [(pytest.approx(length, abs=0.5), pytest.approx(width, abs=0.05)) for length, width in whole]
        assert len({crack.id for crack in now.cracks} - {0, *now.retired}) == len(now.cracks)


def test_sizes_kept_from_earlier_findings_are_those_of_a_fresh_look():
    scheme, now = own_scheme(0.3), rendered_wall().with_scale(typed_scale(0.1))
    earlier = findings_of(now, scheme)
    erased = now.with_corrections([Stroke(now.cracks[0].branches[0].points[:40], 20, is_crack=False)])
    for later in (erased, erased.with_scale(typed_scale(0.2)), now.with_scale(None)):
        assert inspection_json(findings_of(later, scheme, earlier)) == inspection_json(findings_of(later, scheme))


@cache
def rendered_wall():
    return visit([UPPER, LOWER])


@pytest.mark.parametrize(("width_px", "depth"), [(2, 0.85), (8, 0.5), (20, 0.35), (40, 0.8)])
def test_a_traced_crack_is_as_wide_as_when_it_is_detected(width_px, depth):
    crack = jagged((40, 250), (480, 270), width_px)
    pixels, mask = wall([crack], depth=depth)
    rough = crack.points[::40] + np.array([0, 5])
    (by_hand,) = inspect(Photo("", pixels), 0 * mask, corrections=[traced(pixels, rough, 16)]).cracks
    assert size_of(by_hand, None).max_width == pytest.approx(width_px, rel=0.08, abs=0.3)


def test_a_second_region_takes_the_place_of_the_first_but_not_in_what_an_earlier_version_stored(two_cracks):
    top, bottom = (Region(np.array(corners)) for corners in ([(0, 0), (520, 260)], [(0, 200), (520, 520)]))
    assert np.array_equal(*(two_cracks.with_corrections(each).mask for each in ([top, bottom], [bottom])))
    stored = [
        correction_from(each)
        for each in corrections_from_1([{"kind": "Region", "corners": each.corners} for each in (top, bottom)])
    ]
    assert two_cracks.with_corrections(stored).region[[0, 2], 1].tolist() == [200, 260]


def test_a_correction_that_changes_nothing_is_none(two_cracks):
    for idle in (Stroke(np.array([(5, 5), (20, 5)]), 6, is_crack=False), Region(np.array([(-9, -9), (900, 900)]))):
        assert two_cracks.corrected_by(idle) is two_cracks
    assert two_cracks.corrected_by(Sensitivity(0.25)).corrected_by(Sensitivity(0)).correction_count == 0


def numbers(inspection):
    """By where each crack starts."""
    return [
        crack.id for crack in sorted(inspection.cracks, key=lambda crack: tuple(crack.points.min(axis=0)[::-1] // 40))
    ]


def test_a_crack_keeps_its_number_through_corrections_and_gets_it_back_with_undo(two_cracks):
    steps = [
        (Stroke(np.array([(150, 100), (150, 200)]), 20, is_crack=False), [3, 1, 2]),
        (Stroke(np.array([(20, 450), (500, 450)]), 3, is_crack=True), [3, 1, 2, 4]),
        (answer_on(two_cracks.cracks[1], two_cracks.mask, is_crack=False), [3, 1, 4]),
        (Stroke(np.array([(20, 250), (200, 250)]), 3, is_crack=True), [3, 1, 5, 4]),
        (Stroke(np.array([(130, 150), (170, 150)]), 3, is_crack=True), [1, 5, 4]),
    ]
    now = two_cracks
    for correction, wanted in steps:
        assert numbers(now := now.corrected_by(correction)) == wanted
    for wanted in [*(wanted for _, wanted in steps[-2::-1]), [1, 2]]:
        assert numbers(now := now.with_corrections(now.corrections[:-1])) == wanted
