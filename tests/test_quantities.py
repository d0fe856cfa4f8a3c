"""Length by band of width, patterns and condition states, on rendered cracks of known size."""

import io
from dataclasses import replace

import ezdxf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.geometry.polyline import step_lengths
from hairline.geometry.regions import as_outline
from hairline.grading.condition_states import State, quantities_by_state
from hairline.grading.findings import findings_of
from hairline.grading.quantities import IN_DOUBT, TOO_FINE, band_lengths, stretches_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo, PhotoInfo
from hairline.inspection.corrections import Note, Stroke
from hairline.inspection.pipeline import inspect
from hairline.inspection.result import Result
from hairline.measurement.defects import KINDS, Area, Branch, Crack
from hairline.measurement.scale import typed_scale
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.table import crack_rows, cracks_csv
from hairline.presentation.wording import Units, feet_and_inches, widest_words
from hairline.report.findings_words import finding_words
from hairline.report.subject import Subject
from hairline.report.worst import Worst
from hairline.survey.summary import Summary
from hairline_training.data.rendering import Stroke as Drawn
from hairline_training.data.scenes import even_stroke
from tests.walls import jagged, wall

EUROCODE, AASHTO, FOOT_MM = SCHEMES["eurocode"], SCHEMES["aashto"], 304.8


def inspected(strokes, size=(900, 600)):
    pixels, mask = wall(strokes, size)
    return inspect(Photo("wall.png", pixels), mask)


def rendered(strokes, mm_per_px=0.1, scheme=EUROCODE):
    return findings_of(inspected(strokes).with_scale(typed_scale(mm_per_px)), scheme)


def straight(start, end, widths_px, uncertainty_px=0.3, doubt=None, number=1):
    points = np.linspace(start, end, int(np.hypot(*np.subtract(end, start)) / 2) + 1)
    widths = np.interp(np.linspace(0, 1, len(points)), np.linspace(0, 1, len(widths_px)), widths_px)
    branch = Branch(points, widths, np.full(len(points), uncertainty_px), np.ones(len(points), bool))
    return Crack(id=number, branches=(branch,), tips=(), seed=start, doubt=doubt)


def measured(*defects, mm_per_px=0.1, scheme=EUROCODE, size=(3048, 3048)):
    photo = PhotoInfo("", width_px=size[0], height_px=size[1])
    return findings_of(Result(photo=photo, model=None, scale=typed_scale(mm_per_px), defects=defects), scheme)


def swollen():
    """800 px long and 2 px wide, but for 100 px that are 6 px wide."""
    points = np.linspace((50, 300), (850, 300), 801)
    return Drawn(points, np.where(abs(points[:, 0] - 450) < 50, 6.0, 2.0))


def test_only_the_wide_stretch_of_a_crack_is_over_the_limit():
    findings = rendered([swollen()])
    assert findings.cracks[0].grade.name == "Over the limit"
    assert band_lengths(findings.cracks, EUROCODE.bands) == pytest.approx([70, 10, 0, 0], abs=1.2)


@pytest.mark.parametrize(("unit", "step", "label"), [("mm", 1, " mm"), ("in", 25.4, " in")])
def test_a_drawing_has_each_stretch_on_the_layer_of_its_band_and_in_the_unit(unit, step, label):
    for scheme, layers in ((EUROCODE, EUROCODE.names), (EUROCODE.with_bands([0.254]), ("Up to 0.", "Over 0."))):
        drawing = ezdxf.read(io.StringIO(cracks_dxf(rendered([swollen()], scheme=scheme), unit).decode()))
        lines = [(each.dxf.layer, np.array(each.get_points("xy"))) for each in drawing.modelspace().query("LWPOLYLINE")]
        lengths = [
            sum(step_lengths(points).sum() for own, points in lines if own.startswith(layer)) for layer in layers
        ]
        assert np.multiply(lengths, step) == pytest.approx([70, 10], abs=1.2)
        assert drawing.units == {"mm": 4, "in": 1}[unit]
        assert drawing.modelspace().query("TEXT")[0].dxf.text.endswith(label)


def test_a_table_in_inches_has_each_size_in_inches_too():
    findings = rendered([swollen()])
    head, row = (
        line.split(",") for line in cracks_csv(crack_rows("a", findings), "in").decode("utf-8-sig").splitlines()
    )
    assert float(row[head.index("length_in")]) == pytest.approx(80 / 25.4, rel=0.02)


def test_a_crack_that_the_photo_does_not_resolve_is_neither_graded_nor_placed_unless_it_is_surely_within():
    fine = straight((100, 100), (600, 100), [0.18], 0.7, "too fine")
    coarse, close = measured(fine, mm_per_px=1), measured(fine, mm_per_px=0.05)
    assert (coarse.cracks[0].grade.name, widest_words(coarse.cracks[0], Units("mm"))) == ("Not graded", "under 0.88 mm")
    assert band_lengths(coarse.cracks, [0.3])[TOO_FINE] == pytest.approx(500)
    assert (close.cracks[0].grade.name, band_lengths(close.cracks, [0.3])[0]) == ("Within the limit", pytest.approx(25))


def test_a_blurred_crack_is_placed_only_where_its_band_is_sure_and_a_faint_one_never():
    def lengths(width_px, doubt):
        return band_lengths(measured(straight((0, 0), (500, 0), [width_px], 1, doubt)).cracks, [0.3])

    assert [
        lengths(9, "blurred")[1],
        lengths(3.2, "blurred")[IN_DOUBT],
        lengths(9, "faint")[IN_DOUBT],
    ] == pytest.approx([50] * 3)


@given(
    st.lists(st.floats(0.1, 30), min_size=1, max_size=12),
    st.sets(st.floats(0.05, 3), min_size=1, max_size=7),
    st.sampled_from([None, "blurred", "too fine", "faint"]),
)
def test_bands_and_their_stretches_add_up_to_the_whole_crack(widths_px, bounds, doubt):
    (finding,), bounds = measured(straight((0, 0), (300, 400), widths_px, doubt=doubt)).cracks, sorted(bounds)
    lengths, drawn = band_lengths([finding], bounds), np.zeros(len(bounds) + 3)
    for band, points in stretches_of(finding, bounds):
        drawn[band] += 0.1 * step_lengths(points).sum()
    assert (lengths.sum(), drawn) == (pytest.approx(50), pytest.approx(lengths, abs=1e-6))


def test_parallel_cracks_have_their_spacing_and_take_their_name_from_the_elements_axis():
    upright = [jagged((x, 40), (x + 10, 560), 3, x) for x in (100, 250, 500)]
    findings = rendered([*upright, jagged((600, 500), (850, 250), 3)], mm_per_px=1)
    patterns = [findings.patterns[each.crack.id] for each in sorted(findings.cracks, key=lambda each: each.crack.seed)]
    assert [each.spacing for each in patterns[:3]] == pytest.approx([150, 150, 250], rel=0.12)
    assert (patterns[3].name("horizontal"), patterns[3].spacing) == ("Diagonal", None)
    assert [patterns[0].name(axis) for axis in (None, "horizontal", "vertical")] == [
        "Vertical",
        "Transverse",
        "Longitudinal",
    ]


def mesh():
    across = [even_stroke([np.array([150.0, y]), np.array([650.0, y])], 3) for y in (100, 250, 400)]
    return across + [even_stroke([np.array([x, 70.0]), np.array([x, 430.0])], 3) for x in (180, 330, 480, 630)]


def test_a_mesh_has_its_area_and_spacing():
    (pattern,) = rendered(mesh(), mm_per_px=1).patterns.values()
    assert (pattern.course, pattern.mesh_area, pattern.spacing) == (
        "map",
        pytest.approx(450 * 300, rel=0.04),
        pytest.approx(150, rel=0.03),
    )


def test_each_foot_of_an_element_takes_the_worst_state_in_it(monkeypatch):
    monkeypatch.setattr("hairline.grading.findings.FINEST_WIDTH_PX", 0.01)
    fair, poor = straight((20, 150), (1200, 150), [0.8], 0.05), straight((150, 20), (150, 590), [2], 0.05, number=2)
    ring = 2000 + 60 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    spall = Area(kind=KINDS["spalling"], id=1, outlines=(as_outline(ring),))
    findings = measured(fair, poor, spall, mm_per_px=1, scheme=AASHTO)
    by_area, by_length = (quantities_by_state(findings, measure, "horizontal") for measure in ("ft2", "ft"))
    # Of the fair crack's four feet, the first is poor. The spall is 170 mm across its corners but 120 mm long.
    assert by_area[[State.GOOD, State.FAIR, State.POOR]] == pytest.approx([94, 3 + 1, 2], abs=0.1)
    assert by_length[[State.GOOD, State.FAIR, State.POOR]] == pytest.approx([5, 3 + 1, 1], abs=0.1)


def test_what_is_too_coarse_to_show_a_crack_is_not_rated_good():
    quantities = quantities_by_state(measured(mm_per_px=1, scheme=AASHTO), "ft2", None)
    assert (quantities[State.GOOD], quantities[State.NOT_RATED]) == (0, pytest.approx(100, abs=0.1))


def test_a_close_mesh_of_fine_cracks_is_poor():
    assert quantities_by_state(rendered(mesh(), 0.05, AASHTO), "ft2", None)[State.POOR] == 1


def test_feet_and_inches():
    assert list(map(feet_and_inches, (0, 5, 254, 12.33 * FOOT_MM))) == ["0 in", "under 1 in", "10 in", "12 ft 4 in"]


def test_a_note_stays_on_its_crack_through_a_correction_and_is_none_itself():
    bare = inspected([jagged((50, 150), (850, 200), 3), jagged((50, 400), (500, 450), 3)])
    noted = bare.corrected_by(Note.on(bare.cracks[1], "Damp"))
    shortened = noted.corrected_by(Stroke(np.array([(50, 400), (150, 410)]), 80, is_crack=False))
    renoted = shortened.corrected_by(Note.on(shortened.cracks[1], "Dry"))
    assert [[each.note for each in own.cracks] for own in (noted, shortened, renoted)] == [
        ["", "Damp"],
        ["", "Damp"],
        ["", "Dry"],
    ]
    assert (noted.correction_count, noted.with_corrections(()).cracks[1].note) == (0, "")


def first_page_of(*photos):
    subjects = [
        Subject(f"photo {number}", Summary.of(findings), False, lambda own=findings: (own, None), lambda: None)
        for number, findings in enumerate(photos)
    ]
    subjects.sort(key=lambda each: each.summary.order)
    _, table = Worst(subjects, "mm").table("Photo")
    return finding_words(subjects, 0, "mm", "photo")[0].replace("\xa0", " "), table.rows[0].cells[0]


def test_the_first_page_bounds_every_crack_that_its_photos_do_not_resolve():
    lead, _ = first_page_of(
        *(measured(straight((0, 0), (500, 0), [w], u, "too fine"), mm_per_px=1) for w, u in ((0.25, 0.3), (0.2, 0.7)))
    )
    assert "The widest is under 0.90 mm, in photo 1" in lead


def test_the_worst_counted_crack_is_listed_however_many_photos_have_wider_suspected_ones():
    fine, wide = (
        straight((0, 0), (500, 0), [1]),
        replace(straight((0, 90), (500, 90), [9], number=2), is_suspected=True),
    )
    photos = *[measured(fine, wide)] * 8, measured(straight((0, 0), (500, 0), [2.6]))
    assert first_page_of(*photos)[1] == "photo 8"
