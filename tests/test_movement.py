"""How far a crack's faces have moved, by the surface's pattern on them."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hairline.change.pair import compare
from hairline.cli.main import main
from hairline.presentation.change_wording import change_figures, reason
from hairline.registration.parallax import Parallax
from hairline_training.data.scenes import even_stroke, parted, wetted
from tests.visits import LOWER, SIZE, UPPER, opened, part, surface, viewpoint, visit
from tests.walls import jagged, save

NEARLY, ASKEW = viewpoint(1.5, 0.99, 1), viewpoint(18, 0.9, 10)


@pytest.mark.parametrize(
    ("view", "opening_px", "sliding_px", "tolerance_px", "kind"),
    [
        (NEARLY, 0.3, 0, 0.1, "wider"),
        (ASKEW, 0.8, 0, 0.25, "wider"),
        (ASKEW, 0, 1.5, 0.3, "slid"),
        (ASKEW, 0, -1.5, 0.3, "slid"),
        (NEARLY, 12, 6, 0.5, "wider"),
    ],
)
def test_a_movement_is_active_and_read_closely(view, opening_px, sliding_px, tolerance_px, kind):
    pair = compare(visit([UPPER], view), opened(UPPER, opening_px, sliding_px, mm_per_px=0.1))
    (crack,) = pair.comparison.cracks
    assert (pair.verdict, crack.kind) == ("active", kind)
    assert (crack.opening.px, crack.sliding.px) == pytest.approx((opening_px, sliding_px), abs=tolerance_px)
    assert crack.opening.mm == pytest.approx(crack.opening.px / 10)


@pytest.mark.slow
@settings(max_examples=8)
@given(st.floats(0, 180), st.floats(0, 3), st.floats(-3, 3))
def test_a_crack_in_any_direction_is_read_within_its_uncertainty(angle, opening_px, sliding_px):
    reach = 220 * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    crack = even_stroke(np.linspace(-reach, reach, 50) + np.array([360, 270]), 2.5)
    movement = compare(visit([crack], NEARLY), opened(crack, opening_px, sliding_px)).changes[0].movement
    assert (movement.opening_px, movement.sliding_px) == pytest.approx(
        (opening_px, sliding_px), abs=movement.uncertainty_px
    )


def test_sliding_is_positive_where_the_far_face_has_moved_to_the_right():
    line, wall = even_stroke([(0, 270), (720, 270)], 3), surface().copy()
    wall[:270] = np.roll(wall[:270], 2, axis=1)
    comparison = compare(visit([line]), visit([line], wall=wall)).comparison
    assert comparison.cracks[0].sliding.px == pytest.approx(2, abs=0.1)
    assert reason(comparison, "mm") == "Crack 1 has slid by 2.0 px."


def test_only_the_crack_that_has_moved_is_named():
    comparison = compare(visit([UPPER, LOWER], NEARLY), opened(LOWER, 1, others=[UPPER])).comparison
    assert [crack.kind for crack in comparison.cracks] == ["unchanged", "wider"]


def test_a_crack_that_has_opened_only_at_one_end_is_active():
    crack = jagged((20, 250), (700, 290), 2.5)
    wall = np.where(np.arange(SIZE[0])[:, None] < 270, parted(surface(), crack.points, 1.2), surface())
    assert compare(visit([crack], NEARLY), visit([crack], wall=wall)).verdict == "active"


def test_one_line_of_a_network_is_read_by_itself_and_not_evened_out_with_the_rest():
    moving = jagged((20, 130), (700, 150), 2.5)
    network = [moving, *(jagged((x, 100), (x + 30, 530), 2.5, seed=x) for x in (90, 330, 570))]
    wall = parted(surface(), moving.points, 0.6)
    (crack,) = compare(visit(network, NEARLY), visit(network, wall=wall)).comparison.cracks
    assert (crack.kind, crack.opening.px) == ("wider", pytest.approx(0.6, abs=0.15))


@pytest.mark.parametrize("stain_px", [5, 14, 40])
def test_a_wet_crack_is_not_active_and_its_stain_moves_nothing(stain_px):
    pair = compare(visit([UPPER], NEARLY), visit([UPPER], then=lambda scene: wetted(scene, UPPER.points, stain_px)))
    assert pair.obstacle in (None, "darker")
    assert pair.changes[0].movement.opening_px == pytest.approx(0, abs=0.15)


def test_a_line_that_is_wider_between_faces_that_have_not_moved_is_no_all_clear():
    assert compare(visit([UPPER], NEARLY), visit([part(UPPER, 0, 1, 2)])).obstacle == "darker"


def test_where_the_faces_have_no_pattern_the_line_is_compared_and_that_is_said():
    wall = cv2.rectangle(surface().copy(), (0, 0), (720, 330), (175, 173, 168), cv2.FILLED)
    past, current = visit([UPPER], wall=wall, light=0.98), visit([part(UPPER, 0, 1, 2)], wall=wall)
    (crack,) = compare(past, current).comparison.cracks
    assert (crack.kind, crack.opening, crack.wider.px) == ("wider", None, pytest.approx(2, abs=0.5))
    assert "by its line" in change_figures(crack, "mm")[0]


def test_the_parallax_of_a_step_is_that_of_a_camera_that_has_moved_sideways():
    photo = visit([]).photo
    focal_px = 0.7 * np.hypot(*SIZE)
    shifted = np.array([[1, 0, 0.2 * focal_px], [0, 1, 0], [0, 0, 1]])
    assert np.abs(Parallax.of(shifted, photo, photo).shift_at(np.array([100, 80]))) == pytest.approx((0.2, 0), abs=1e-3)
    assert not Parallax.of(np.eye(3), photo, photo).shift_at(np.array([100, 80])).any()


def test_a_jump_that_a_step_could_cause_is_distrusted_and_one_across_the_epipolar_line_is_not():
    crack = even_stroke([(330, 40), (335, 500)], 3)
    beside, below = (np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]]) for x, y in ((150, 0), (0, 150)))
    verdicts = [
        compare(visit([crack], view), visit([crack], wall=parted(surface(), crack.points, 0.7))).verdict
        for view in (beside, below)
    ]
    assert verdicts == ["inconclusive", "active"]


def test_the_command_gives_the_movement_and_draws_arrows(tmp_path):
    paths = [
        str(save(tmp_path / f"{name}.png", each.photo.pixels))
        for name, each in (("a", visit([UPPER], NEARLY)), ("b", opened(UPPER, 1.5)))
    ]
    assert main(["compare", *paths, "--out", str(tmp_path / "out"), "--mm-per-px", "0.2"]) == 0
    (crack,) = json.loads((tmp_path / "out/comparison.json").read_text())["cracks"]
    assert (crack["opening_px"], crack["sliding_px"]) == pytest.approx((1.5, 0), abs=crack["movement_uncertainty_px"])
    assert (crack["opening_mm"], crack["movement_uncertainty_mm"] < 0.06) == (pytest.approx(0.3, abs=0.02), True)
    picture = np.asarray(Image.open(tmp_path / "out/change.png")).astype(int)
    is_yellow = (picture[:330, :, 1] > 200) & (picture[:330, :, 2] < 100)
    beside = cv2.polylines(np.ones(is_yellow.shape, np.uint8), [UPPER.points.astype(np.int32)], False, 0, 20)
    assert cv2.connectedComponents(is_yellow * beside)[0] > 8
