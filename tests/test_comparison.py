import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hairline.change.pair import compare
from hairline.cli.main import main
from hairline.core.errors import HairlineError
from hairline.geometry.homography import mapped
from hairline.inspection.pipeline import Detection, inspect
from hairline.measurement.scale import typed_scale
from hairline.presentation.change_wording import reason, smallest_change, temperature_note
from hairline.registration.features import from_tie_points
from hairline_training.data.rendering import cover, painted
from hairline_training.data.scenes import even_stroke, in_shadow, with_card
from tests.visits import LOWER, SIZE, UPPER, opened, part, surface, viewpoint, visit
from tests.walls import jagged, save

SHORT = part(UPPER, 0, 0.7)
ADDED_PX = UPPER.length_px - SHORT.length_px
ASKEW = viewpoint(turn=18, zoom=0.8, lean=20)


def kinds(comparison):
    return [change.kind for change in comparison.changes]


def gauge(scene):
    return cv2.rectangle(scene.copy(), (300, 120), (390, 260), (225, 225, 220), cv2.FILLED)


@pytest.mark.parametrize("camera", [{}, {"blur_px": 1.8, "quality": 60}, {"light": 0.5, "noise": 4}])
def test_an_unchanged_crack_is_dormant_from_another_viewpoint(camera):
    past, current = visit([UPPER, LOWER], ASKEW, **camera), visit([UPPER, LOWER])
    for comparison in (compare(past, current), compare(current, past)):
        assert (comparison.verdict, kinds(comparison)) == ("dormant", ["unchanged"] * 2)
        assert [change.past_ids for change in comparison.changes] == [(1,), (2,)]


def test_an_extension_is_measured_in_the_current_photos_pixels_and_the_past_ones_scale():
    comparison = compare(visit([SHORT], viewpoint(10, 0.7), mm_per_px=0.1), visit([UPPER])).comparison
    (crack,) = comparison.cracks
    assert (comparison.verdict, crack.kind) == ("active", "longer")
    assert crack.longer.px == pytest.approx(ADDED_PX, abs=crack.longer.uncertainty_px)
    assert crack.longer.mm == pytest.approx(ADDED_PX * 0.07, rel=0.08)
    assert reason(comparison, "mm") == f"Crack 1 is {crack.longer.mm:.0f} mm longer."
    assert "3.0 mm of new length" in smallest_change(comparison, "mm")


def test_a_new_crack_is_new_and_no_millimetres_appear_without_a_scale():
    comparison = compare(visit([UPPER], ASKEW), visit([UPPER, LOWER])).comparison
    assert [crack.kind for crack in comparison.cracks] == ["unchanged", "new"]
    assert comparison.cracks[1].longer.px == pytest.approx(LOWER.length_px, rel=0.05)
    assert "mm" not in reason(comparison, "mm") + smallest_change(comparison, "mm")


@pytest.mark.parametrize(("width_px", "wider_px"), [(1, 1), (3, 1), (1, 4), (2, 14), (14, 2), (40, 6)])
def test_widening_is_measured_on_fine_and_wide_cracks(width_px, wider_px):
    crack = jagged((90, 250), (630, 290), width_px)
    (change,) = compare(visit([crack], viewpoint(8, 0.95, 10)), opened(crack, wider_px)).changes
    assert (change.kind, change.movement.opening_px) == ("wider", pytest.approx(wider_px, abs=0.25, rel=0.05))
    assert change.widening.px == pytest.approx(wider_px, rel=0.25)


def test_a_short_crack_must_widen_by_more_than_a_long_one():
    long = jagged((90, 250), (630, 290), 3)
    doubts_px = [
        compare(visit([crack], viewpoint(8, 0.95, 10)), visit([crack])).changes[0].widening.uncertainty_px
        for crack in (long, part(long, 0.4, 0.56))
    ]
    assert 1.4 < doubts_px[1] / doubts_px[0] < 2.2


@pytest.mark.parametrize("was_cracked", [True, False])
def test_a_crack_whose_sides_have_moved_apart_is_active(was_cracked):
    crack, wall = jagged((-20, 250), (740, 290), 2), surface(grain=3)
    below = cv2.fillPoly(
        np.zeros(wall.shape[:2], np.uint8), [np.r_[crack.points, [(740, 600), (-20, 600)]].astype(int)], 1
    )
    moved = np.where(below[..., None], np.roll(wall, 2, axis=0), np.roll(wall, -2, axis=0))
    past = visit([crack] * was_cracked, viewpoint(8, 0.95), wall)
    (change,) = compare(past, visit([part(crack, 0, 1, 4 if was_cracked else 2)], wall=moved)).changes
    assert change.kind == ("wider" if was_cracked else "new")
    assert (
        change.widening.px == pytest.approx(4, abs=1) if was_cracked else change.new_length_px > 0.8 * change.length_px
    )


def test_a_crack_that_has_closed_is_not_called_dormant():
    comparison = compare(opened(UPPER, 2, view=ASKEW), visit([UPPER]))
    assert (comparison.verdict, kinds(comparison)) == ("inconclusive", ["narrower"])


def test_what_one_model_missed_is_neither_new_nor_gone():
    missed, found = visit([UPPER, LOWER], ASKEW, found=[SHORT]), visit([UPPER, LOWER])
    for comparison, obstacle in ((compare(missed, found), None), (compare(found, missed), "missed")):
        assert (comparison.obstacle, kinds(comparison)) == (obstacle, ["unchanged"] * 2)


@pytest.mark.parametrize(
    "hide",
    [
        gauge,
        lambda scene: with_card(scene, (250, 100), 0.4),
        lambda scene: in_shadow(np.random.default_rng(2), scene, 0.6),
    ],
)
def test_what_a_gauge_a_card_or_a_shadow_hid_is_not_growth(hide):
    past = visit([UPPER, LOWER], ASKEW, then=hide, found=[part(UPPER, 0, 0.25), LOWER])
    assert compare(past, visit([UPPER, LOWER])).verdict == "dormant"


@pytest.mark.parametrize("ink", [(30, 50, 140), (170, 30, 30), (20, 20, 20)])
def test_new_handwriting_across_a_crack_is_not_growth(ink, model):
    time = np.linspace(0, 30, 600)[:, None]
    line = (200, 190) + time * (9, 0) + np.sin(time + np.array([0, 1.4])) * (16, 24)

    def write(scene):
        return cv2.polylines(scene.copy(), [line.astype(np.int32)], False, ink, 2, cv2.LINE_AA)

    past, current = (inspect(each.photo, model) for each in (visit([UPPER], ASKEW), visit([UPPER], then=write)))
    assert compare(past, current).verdict != "active"


@pytest.mark.parametrize("fill", [(235, 233, 226), (130, 60, 25), (50, 95, 40)], ids=["lime", "rust", "moss"])
def test_a_new_crack_that_is_filled_is_new(fill):
    wall = cv2.convertScaleAbs(surface(), alpha=0.85)

    def filled(scene):
        return painted(scene, np.array(fill), cover(scene.shape, part(LOWER, 0, 1, 1))[0])

    current = visit([UPPER], wall=wall, then=filled, found=[UPPER, LOWER])
    assert kinds(compare(visit([UPPER], ASKEW, wall), current)) == ["unchanged", "new"]
    assert compare(visit([UPPER], ASKEW, wall, then=filled), current).verdict == "dormant"


def test_a_new_crack_that_the_grey_does_not_show_is_no_all_clear():
    assert compare(visit([UPPER], ASKEW), visit([UPPER], found=[UPPER, LOWER])).obstacle == "unsure"


def test_a_new_crack_that_is_tightly_curved_is_new():
    turn = np.linspace(0, 5, 200)[:, None]
    ring = even_stroke((330, 400) + 28 * np.hstack([np.cos(turn), np.sin(turn)]), 2.5)
    assert kinds(compare(visit([UPPER], ASKEW), visit([UPPER, ring]))) == ["unchanged", "new"]


@pytest.mark.parametrize("later", [[UPPER, LOWER], [SHORT, LOWER, jagged((560, 300), (600, 450), 2)]])
def test_a_growing_pair_in_the_wrong_order_is_not_dormant(later):
    assert compare(visit(later), visit([SHORT, LOWER], ASKEW)).obstacle == "shorter"


@pytest.mark.parametrize("large_mp", [40, 0], ids=["side by side", "in turn"])
def test_dated_photos_order_themselves_and_each_keeps_its_scale(tmp_path, capsys, monkeypatch, large_mp):
    monkeypatch.setattr("hairline.cli.compare._LARGE_MP", large_mp)
    paths = []
    for name, stroke, view, year in (("now", UPPER, None, 2026), ("then", SHORT, viewpoint(zoom=0.8), 2025)):
        tags = Image.Exif()
        tags.get_ifd(0x8769)[0x9003] = f"{year}:06:01 10:00:00"
        paths.append(str(save(tmp_path / f"{name}.jpg", visit([stroke], view).photo.pixels, exif=tags, quality=95)))
    assert main(["compare", *paths, "--out", str(tmp_path / "out"), "--mm-per-px", "0.1"]) == 0
    record = json.loads((tmp_path / "out/comparison.json").read_text())
    assert (record["past"], record["verdict"], record["mm_per_px"]) == (
        "then.jpg",
        "active",
        pytest.approx(0.08, rel=0.02),
    )
    assert "is the later photo" in capsys.readouterr().err


def test_a_date_at_the_old_tip_does_not_hide_growth():
    def write(scene):
        return cv2.putText(scene.copy(), "12.6.27", (440, 160), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (30, 50, 140), 2)

    assert compare(visit([SHORT], ASKEW), visit([UPPER], then=write)).verdict == "active"


def test_a_tip_that_was_covered_cannot_be_called_dormant():
    def hide(scene):
        return cv2.rectangle(scene.copy(), (468, 100), (700, 290), (225, 225, 220), cv2.FILLED)

    assert compare(visit([SHORT, LOWER], ASKEW, then=hide), visit([UPPER, LOWER])).obstacle == "unsure"


def test_a_grey_crack_in_red_brick_is_no_ink():
    brick = cv2.transform(surface(), np.diag([1, 0.5, 0.35]))

    def greyed(scene):
        return np.maximum(scene, 30)

    past, current = visit([SHORT], ASKEW, brick, then=greyed), visit([UPPER], wall=brick, then=greyed)
    assert compare(past, current).verdict == "active"


@pytest.mark.parametrize(("gain", "offset"), [(1.3, -45), (1.3, -60), (0.6, 70)])
def test_haze_and_contrast_are_not_widening(gain, offset):
    past, current = (
        visit([UPPER], viewpoint(6), then=lambda scene: np.maximum(scene, 50)),
        visit([UPPER], then=lambda scene: cv2.addWeighted(np.maximum(scene, 50), gain, scene, 0, offset)),
    )
    assert [compare(past, current).verdict, compare(current, past).verdict] == ["dormant"] * 2


def test_a_crack_that_the_current_mask_lacks_is_still_measured():
    comparison = compare(visit([UPPER, LOWER], ASKEW), opened(LOWER, 3, others=[UPPER], found=[UPPER])).comparison
    assert comparison.cracks[1].opening.px == pytest.approx(3, abs=0.25)
    assert reason(comparison, "mm").startswith("A crack missing from the current mask is")


def test_a_short_new_crack_of_which_the_model_sees_only_a_trace_is_pointed_out():
    short = part(LOWER, 0.3, 0.55)
    current = visit([UPPER, short], found=[UPPER])
    suspected = cv2.polylines(current.mask.copy(), [short.points.astype(np.int32)], False, 60, 3)
    current = replace(current, model="a model", detection=Detection(suspected, 0.3, current.mask))
    pair = compare(visit([UPPER], ASKEW), current)
    (run,) = pair.changes[-1].unsure_runs
    assert (pair.obstacle, run.length_px) == ("unsure", pytest.approx(short.length_px, abs=12))
    assert kinds(compare(visit([UPPER, short], ASKEW, found=[UPPER]), current)) == ["unchanged"]


def test_a_crack_beyond_the_past_photos_edge_is_outside_the_shared_area():
    lower_half_cut_off = np.array([[1, 0, 0], [0, 1, 230], [0, 0, 1.0]])
    comparison = compare(visit([UPPER, LOWER], lower_half_cut_off), visit([UPPER, LOWER]))
    assert (comparison.verdict, kinds(comparison)) == ("dormant", ["unchanged", "outside the shared area"])


def test_a_repaired_crack_is_no_longer_seen():
    comparison = compare(visit([UPPER], ASKEW), visit([]))
    assert (comparison.verdict, kinds(comparison)) == ("inconclusive", ["no longer seen"])


def test_different_places_are_inconclusive_even_with_the_same_things_on_them():
    def stamped(scene):
        scene = with_card(scene, (30, 330), 0.35)
        return cv2.putText(scene, "07/06/2015 14:24 No 5812", (300, 500), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (0, 0, 0), 2)

    past, current = visit([], wall=surface(2), then=stamped), visit([UPPER], then=stamped)
    assert compare(past, current).verdict == "inconclusive"
    corners = np.array([(100.0, 100), (600, 100), (600, 400), (100, 400)])
    assert compare(past, current, (corners, corners)).verdict == "inconclusive"
    assert compare(visit([UPPER], wall=surface(2)), visit([UPPER]), (corners, corners)).obstacle == "unaligned"


def test_tapped_points_align_a_wall_that_has_no_pattern():
    plain = np.full((*SIZE[::-1], 3), 170, np.uint8)
    straight, view = even_stroke([(100, 270), (450, 270)], 3), viewpoint(12, 0.9)
    past, current = visit([straight], view, plain), visit([even_stroke([(100, 270), (600, 270)], 3)], wall=plain)
    assert compare(past, current).obstacle == "unaligned"
    points = np.array([(100.0, 270), (450, 270), (300, 80)])
    (change,) = compare(past, current, (np.add(mapped(view, points), (1, -1)), points)).changes
    assert (change.kind, change.new_length_px) == ("longer", pytest.approx(150, abs=change.length_uncertainty_px))
    swapped = compare(current.with_scale(typed_scale(0.1)), past, (points, mapped(view, points))).swapped()
    assert (swapped.verdict, swapped.comparison.mm_per_px) == ("active", pytest.approx(0.1))


@given(st.floats(-180, 180), st.floats(0.4, 2.5), st.floats(0, 40))
def test_four_taps_give_any_stand(turn, zoom, lean):
    view, corners = viewpoint(turn, zoom, lean), np.array([(260.0, 200), (460, 190), (470, 350), (250, 340)])
    inner = np.array([(360.0, 270), (300, 220)])
    assert mapped(from_tie_points(corners, mapped(view, corners)), inner) == pytest.approx(
        mapped(view, inner), abs=0.01
    )


@pytest.mark.parametrize(
    ("current", "cause"), [([(0, 0), (100, 1), (200, 0)], "one line"), ([(0, 0), (0, 200), (200, 0)], "same ones")]
)
def test_impossible_taps_are_named(current, cause):
    with pytest.raises(HairlineError, match=cause):
        from_tie_points(np.array([(0.0, 0), (200, 0), (0, 200)]), np.array(current, float))


def test_cold_is_named_as_a_cause_of_widening():
    assert temperature_note(20, -2.5).startswith("It was 22.5 °C colder")
    assert "add to a widening" in temperature_note(20, -2.5)
    assert temperature_note(None, 3) is None


@pytest.mark.parametrize("large_mp", [40, 0], ids=["side by side", "in turn"])
def test_the_command_writes_the_verdict_and_the_change_map(tmp_path, capsys, monkeypatch, large_mp):
    monkeypatch.setattr("hairline.cli.compare._LARGE_MP", large_mp)
    past = save(tmp_path / "past.png", visit([SHORT], ASKEW).photo.pixels)
    current = save(tmp_path / "now.png", visit([UPPER]).photo.pixels)
    assert main(["compare", str(past), str(current), "--out", str(tmp_path / "out"), "--mm-per-px", "0,25"]) == 0
    record = json.loads((tmp_path / "out/comparison.json").read_text())
    assert (record["format"], record["verdict"], record["cracks"][0]["change"]) == (1, "active", "longer")
    assert record["new_length_px"] == record["cracks"][0]["length_change_px"] == pytest.approx(ADDED_PX, abs=15)
    assert record["new_length_mm"] == pytest.approx(record["new_length_px"] / 4, rel=1e-3)
    assert record["reason"] in capsys.readouterr().out
    picture = np.asarray(Image.open(tmp_path / "out/change.png")).astype(int)
    (x, y), (old_x, old_y) = UPPER.points[[-135, 100]].round().astype(int)
    assert picture[y, x, 0] - picture[y, x, 2] > 200
    assert picture[old_y, old_x, 2] > picture[old_y, old_x, 0]


@pytest.mark.parametrize("size", [(1, 1), (40, 3), (300, 200)])
def test_the_command_calls_blank_photos_inconclusive_and_names_a_missing_one(tmp_path, capsys, size):
    blank = str(save(tmp_path / "blank.png", np.full((*size, 3), 128, np.uint8)))
    assert main(["compare", blank, blank, "--out", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "comparison.json").read_text())["verdict"] == "inconclusive"
    assert main(["compare", blank, "lost.jpg", "--out", str(tmp_path)]) == 1
    assert "lost.jpg: no such file" in capsys.readouterr().err
