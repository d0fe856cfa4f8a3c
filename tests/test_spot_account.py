"""A spot's list row, page and report tell the same, and its gauges are read at every visit."""

from dataclasses import replace

import numpy as np
import pytest

from hairline.change.pair import compare
from hairline.core.errors import HairlineError
from hairline.grading.schemes import SCHEMES
from hairline.job.details import JobDetails
from hairline.library import bin, lists, saving
from hairline.library.archive import export_archive, import_archive
from hairline.library.charts import trend_charts
from hairline.library.gauges import gauge_histories
from hairline.library.history import history_records
from hairline.library.library import Library
from hairline.library.trends import followed
from hairline.library.wording import visit_words
from hairline.report.of_comparison import comparison_report
from hairline.report.of_structure import structure_report
from hairline.report.subject import Commission
from hairline_training.data.scenes import crack_wall, even_stroke, parted
from tests.visits import LOWER, UPPER, keep, opened, part, surface, viewpoint, visit
from tests.walls import pages_of

pytestmark = pytest.mark.slow

COMMISSION = Commission("Mill bridge", JobDetails(), SCHEMES["eurocode"], "mm")
WIDE, FINE = part(UPPER, 0, 1, 4), part(LOWER, 0, 1, -0.5)
JOINT = even_stroke([(0, 400), (720, 400)], 8)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


def state(library):
    with library.reading() as store:
        (spot,) = lists.spots(store)
        return spot, lists.visits(store, spot.id)


def text_of(report, pages=slice(None)):
    return " ".join(pages_of(report)[pages])


def report_of(library, pages=slice(1), **options):
    with library.reading() as store:
        structure = lists.structure_called(store, "Mill bridge")
    return text_of(structure_report(COMMISSION, library, structure, **options), pages)


def test_a_last_photo_of_only_a_part_hides_no_crack_from_the_reports_first_page(library):
    keep(library, visit([WIDE, FINE], mm_per_px=0.1), 2020)
    keep(library, visit([WIDE, FINE], np.array([[1, 0, 0], [0, 1, -270], [0, 0, 1.0]]), found=[FINE]), 2021)
    spot, visits = state(library)
    assert spot.widest_mm == pytest.approx(visits[0].findings.widest.mm.max_width, abs=0.005)
    assert f"The widest is {spot.widest_mm:.2f}" in report_of(library)
    assert "Over the limit" in report_of(library)


def test_a_known_crack_that_is_missed_again_and_again_is_followed(library):
    keep(library, visit([UPPER], mm_per_px=0.1), 2020)
    for year in (2021, 2022):
        keep(library, visit([UPPER], viewpoint(year - 2020), found=[]), year)
    spot, visits = state(library)
    assert [each.comparison.obstacle for each in visits[1:]] == ["missed"] * 2
    assert (spot.verdict, "No cracks" in report_of(library)) == ("inconclusive", False)
    keep(library, opened(UPPER, 2, found=[]), 2023)
    later = state(library)[0]
    assert (later.verdict, later.widest_mm - spot.widest_mm) == ("active", pytest.approx(0.2, abs=0.03))
    assert f"The widest is {later.widest_mm:.2f}" in report_of(library)


def test_a_spot_is_dormant_since_its_last_growth(library):
    for year, stroke in enumerate([part(UPPER, 0, 0.6), UPPER, UPPER, UPPER], start=2020):
        keep(library, visit([stroke], viewpoint(year - 2020)), year)
    visits = state(library)[1]
    since = [visit_words(each, visits, "mm").partition("-")[0] for each in visits[1:]]
    assert since == ["Active since 2020", "Dormant since 2021", "Dormant since 2021"]


def test_a_report_grades_as_the_visits_were_graded_unless_it_is_told_otherwise(library):
    keep(library, visit([UPPER], mm_per_px=0.1), scheme="bre")
    assert state(library)[0].scheme == SCHEMES["bre"]
    assert (SCHEMES["bre"].title in report_of(library), "Eurocode" in report_of(library)) == (True, False)
    assert "Eurocode" in report_of(library, regrades=True)


def test_the_past_photo_has_the_current_ones_scale_in_a_comparisons_report():
    pair = compare(visit([UPPER], viewpoint(5, 0.8)), visit([UPPER], mm_per_px=0.1))
    assert pair.past_scale.mm_per_px == pytest.approx(0.125, rel=0.01)
    assert "No scale" not in text_of(comparison_report(COMMISSION, pair))


def test_opening_and_sliding_are_charted_against_time_and_temperature(library):
    for year, (opening_px, temperature_c) in enumerate([(0, 20), (2, -4), (1, 8)], start=2020):
        moved = opened(UPPER, opening_px, -opening_px / 2, view=viewpoint(year - 2020), mm_per_px=0.1)
        keep(library, moved, year, temperature_c=temperature_c)
    (trend,) = followed(state(library)[1])
    *_, opening, sliding, by_temperature, _ = trend_charts(trend, "mm", ())
    assert opening.sizes == pytest.approx([0, 0.2, 0.1], abs=0.015)
    assert sliding.sizes == pytest.approx([0, -0.1, -0.05], abs=0.015)
    assert (by_temperature.across.tolist(), by_temperature.ends) == ([1, 0, 0.5], ("-4 °C", "20 °C"))
    assert "Opening against temperature" in report_of(library, slice(None))


def at_the_joint(opening_px, turn):
    wall = crack_wall(parted(surface(), JOINT.points, opening_px), [JOINT])[0]
    return visit([UPPER], viewpoint(turn), wall, mm_per_px=0.1)


def draw(library, visit_id, ends):
    with library.writing() as store:
        return saving.draw_gauge(store, visit_id, np.array(ends, float))


def openings(library):
    return [each.movements.opening.sizes for each in gauge_histories(state(library)[1])]


def test_a_gauge_on_a_joint_and_one_on_a_crack_are_read_at_past_and_later_visits(library, tmp_path):
    first = keep(library, at_the_joint(0, 3), 2020)
    second = keep(library, at_the_joint(1, 0), 2021)
    on_joint = draw(library, second.id, [(360, 385), (360, 415)])
    draw(library, second.id, UPPER.points[270] + [(0, -15), (4, 15)])
    keep(library, at_the_joint(2.5, -2), 2022)
    expected = [pytest.approx([0, 0.1, 0.25], abs=0.025), pytest.approx([0, 0, 0], abs=0.025)]
    assert openings(library) == expected
    assert history_records(*state(library))[2]["gauges"][0]["opening"] == pytest.approx(0.25, abs=0.025)
    assert "Gauge 1. Opening +0.2" in report_of(library, slice(None))

    export_archive(library, tmp_path / "sent")
    import_archive(office := Library(tmp_path / "office"), tmp_path / "sent")
    assert openings(office) == expected
    again = keep(library, replace(at_the_joint(1, 0), model="another"), 2021)
    assert openings(library) == expected
    with library.writing() as store:
        bin.delete(store, "visits", first.id)
        saving.remove_gauge(store, again.id, on_joint)
    assert openings(library) == [pytest.approx([0, 0], abs=0.025)]


def test_a_gauge_needs_two_ends_apart(library):
    with pytest.raises(HairlineError, match="too short"):
        draw(library, keep(library, visit([UPPER])).id, [(100, 100), (102, 100)])


def test_a_spot_over_its_own_limit_is_listed_before_a_wider_one_within_its_own(library):
    keep(library, visit([UPPER], mm_per_px=0.2), spot="Strict")
    keep(library, visit([UPPER], mm_per_px=0.3), spot="Lenient", scheme="pci")
    with library.reading() as store:
        assert [(spot.name, bool(spot.grade_over_limit)) for spot in lists.spots(store)] == [
            ("Strict", True),
            ("Lenient", False),
        ]
