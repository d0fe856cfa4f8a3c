import re

import pytest

from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES, UNSCALED, own_scheme
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.inspection.serialiser import result_values
from hairline.measurement.scale import typed_scale
from hairline.presentation.wording import Units, answer, scheme_words
from hairline.storage.format_1 import measures_from_1
from hairline.storage.results import result_of
from hairline_training.data.scenes import even_stroke
from tests.walls import line, wall


@pytest.mark.parametrize(
    ("scheme", "width", "name", "borderline"),
    [
        (SCHEMES["eurocode"], 0.2, "Within the limit", False),
        (SCHEMES["eurocode"], 0.28, "Within the limit", True),
        (SCHEMES["eurocode"], 0.32, "Over the limit", True),
        (SCHEMES["eurocode"], 0.4, "Over the limit", False),
        (SCHEMES["aashto"], 1.0, "Condition state 2", False),
        (SCHEMES["aashto"], 1.3, "Condition state 3", True),
        (SCHEMES["bre"], 0.04, "Category 0", False),
        (SCHEMES["bre"], 30, "Category 5", False),
        (SCHEMES["pci"], 12, "Medium severity", False),
        (UNSCALED, 4, "Weak", False),
        (UNSCALED, 6, "Significant", False),
    ],
)
def test_a_width_gets_its_grade_and_is_borderline_near_a_limit(scheme, width, name, borderline):
    grade = scheme.grade(width, 0.05)
    assert (grade.name, grade.borderline) == (name, borderline)


@pytest.mark.parametrize(
    ("scheme", "unit", "words"),
    [
        (own_scheme(3), "mm", r"1 crack, (39\d|40\d) mm in all, widest (9\.9|10\.)\d mm: over the 3\.00 mm limit"),
        (own_scheme(10.5), "mm", r".*: borderline at the 10\.5 mm limit"),
        (own_scheme(25.4), "in", r"1 crack, 15\.\d inches in all, widest 0\.39\d in: within the 1\.000 in limit"),
        (SCHEMES["bre"], "mm", r".*: category 3"),
    ],
)
def test_one_line_gives_the_answer(scheme, unit, words):
    pixels, mask = wall([line(10)])
    findings = findings_of(inspect(Photo("", pixels), mask).with_scale(typed_scale(1)), scheme)
    assert re.fullmatch(words, answer(findings, Units.of(findings, unit)))


def test_a_crack_too_faint_to_measure_is_never_called_within_the_limit():
    pixels, mask = wall([line(2)], depth=0)
    findings = findings_of(inspect(Photo("", pixels), mask).with_scale(typed_scale(0.05)), SCHEMES["eurocode"])
    assert findings.cracks[0].grade.name == "Not graded"
    assert answer(findings, Units("mm")).endswith("(in doubt): 1 could not be graded")


def test_an_uncertainty_is_never_written_as_zero():
    assert Units("mm").width(0.05, 0.002) == "0.05 ± 0.01 mm"


@pytest.mark.parametrize("scheme", ["aashto", "bre"])
def test_a_crack_that_may_be_a_grade_worse_ranks_above_finer_ones_of_its_grade(scheme):
    limits, grade = SCHEMES[scheme].limits, SCHEMES[scheme].grade
    just_over, middle, nearly_worse, worse = limits[0] + 0.01, sum(limits[:2]) / 2, limits[1] - 0.01, limits[1] + 0.01
    priorities = [grade(width, 0.05).priority for width in (just_over, middle, nearly_worse, worse)]
    assert priorities == sorted(set(priorities))


@pytest.mark.parametrize(
    ("limit_mm", "unit", "words"),
    [(0.125, "mm", "0.125 mm"), (0.3, "mm", "0.30 mm"), (0.3048, "mm", "0.3048 mm"), (0.3048, "in", "0.012 in")],
)
def test_a_limit_is_printed_as_it_is(limit_mm, unit, words):
    assert scheme_words(own_scheme(limit_mm), unit) == f"Own limit ({words})"


def test_a_doubt_that_format_1_stored_as_its_sentence_still_decides_the_grade():
    pixels, mask = wall([line(2)], depth=0)
    values = result_values(inspect(Photo("", pixels), mask).with_scale(typed_scale(0.1)))
    crack = values["defects"][0] | {"doubt": "Too faint against the surface to measure. Step closer."}
    result = result_of(measures_from_1(values | {"cracks": [crack]}, None, name="", width_px=520, height_px=520))
    (stored,) = findings_of(result, SCHEMES["eurocode"]).cracks
    assert (stored.crack.doubt, stored.grade.name) == ("faint", "Not graded")


def test_a_blot_that_is_as_wide_as_long_is_not_the_widest_crack():
    pixels, mask = wall([line(3, length_px=200), even_stroke([(100, 80), (130, 80)], 30)])
    findings = findings_of(inspect(Photo("", pixels), mask), UNSCALED)
    assert (findings.widest.size.max_width, findings.cracks[1].crack.doubt) == (pytest.approx(3, abs=0.3), "too short")
