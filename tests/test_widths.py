import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline_training.data.rendering import Stroke, cover, darken
from tests.walls import jagged, line, only_crack, wall


def near(width_px):
    return pytest.approx(width_px, abs=0.25, rel=0.05)


@pytest.mark.parametrize("width_px", [0.5, 1, 2, 3, 4, 6, 12, 30, 60])
@pytest.mark.parametrize("camera", [{}, {"blur_px": 1.3, "noise": 5, "quality": 65}, {"grain": 5}])
def test_width_is_right_from_half_a_pixel_to_sixty(width_px, camera):
    _, size = only_crack(*wall([line(width_px)], **camera))
    assert size.mean_width == near(width_px)
    assert abs(size.mean_width - width_px) <= size.uncertainty
    assert size.max_width == pytest.approx(width_px, abs=0.5, rel=0.05)


@pytest.mark.parametrize("width_px", [1.5, 8, 40])
@pytest.mark.parametrize("mask_px", [0.1, 12, 50])
def test_width_does_not_depend_on_how_fat_the_mask_is(width_px, mask_px):
    pixels, _ = wall([line(width_px)])
    assert only_crack(pixels, cover(pixels.shape, line(mask_px))[1])[1].mean_width == near(width_px)


@given(width_px=st.floats(6, 60), mask_px=st.floats(0.1, 8), aside=st.floats(-0.3, 0.3), depth=st.floats(0.5, 0.9))
def test_a_thin_mask_anywhere_on_a_wide_crack_finds_its_edges(width_px, mask_px, aside, depth):
    pixels, _ = wall([line(width_px, 0)], depth=depth, blur_px=1.2)
    mask = np.roll(cover(pixels.shape, line(mask_px, 0, 300))[1], round(aside * width_px), axis=0)
    assert only_crack(pixels, mask)[1].mean_width == near(width_px)


def test_a_mask_that_runs_beside_the_crack_is_centred_on_it():
    pixels, mask = wall([line(2, degrees=0)])
    crack, size = only_crack(pixels, np.roll(cv2.dilate(mask, np.ones((9, 9))), 4, axis=0))
    assert np.abs(crack.branches[0].points[5:-5, 1] - 260).max() < 0.5
    assert size.mean_width == near(2)


@pytest.mark.parametrize("width_px", [2, 10])
@pytest.mark.parametrize("side", [-1, 0, 1])
def test_a_shadows_edge_along_the_crack_changes_nothing(width_px, side):
    pixels, mask = wall([line(width_px, degrees=0)])
    shadow = np.zeros(mask.shape, np.float32)
    shadow[:] = np.clip(np.arange(520) - 260 - side * (width_px / 2 + 4) + 0.5, 0, 1)[:, None] / 2
    assert only_crack(darken(pixels, cv2.GaussianBlur(shadow, (0, 0), 0.7)), mask)[1].mean_width == near(width_px)


@pytest.mark.parametrize("width_px", [6, 25])
def test_a_wide_crack_with_a_lit_floor_is_measured_between_its_edges(width_px):
    assert only_crack(*wall([line(width_px)], depth=0.4))[1].mean_width == near(width_px)


def test_a_damp_band_round_a_fine_crack_is_not_its_width():
    pixels, mask = wall([line(1.5)])
    damp = cv2.GaussianBlur(cover(mask.shape, line(40))[0], (0, 0), 3) * 0.45
    assert only_crack(darken(pixels, damp), mask)[1].mean_width == near(1.5)


def test_a_dark_wet_patch_on_a_crack_does_not_set_its_maximum():
    pixels, mask = wall([line(4)], depth=0.7)
    wet = cv2.GaussianBlur(cover(mask.shape, line(45, length_px=90))[0], (0, 0), 2) * 0.75
    assert only_crack(darken(pixels, wet), mask)[1].max_width < 8


def test_the_widest_stretch_is_found_and_a_pore_is_not():
    x = np.arange(40.0, 480)
    stroke = Stroke(np.column_stack([x, np.full(len(x), 260)]), 2 + 3 * np.exp(-(((x - 350) / 60) ** 4)))
    pixels, mask = wall([stroke])
    cv2.circle(pixels, (120, 260), 8, (25, 25, 25), -1)
    cv2.circle(mask, (120, 260), 9, 255, -1)
    _, size = only_crack(pixels, mask)
    assert size.max_width == near(5)
    assert size.widest_at == pytest.approx((350, 260), abs=30)


def ellipse(length_px, width_px, depth, aside_px=0):
    return lambda shade, x, y: cv2.ellipse(
        shade, (x, y + aside_px), (length_px // 2, width_px // 2), 5, 0, 360, depth, -1
    )


def tick(right_px, down_px):
    return lambda shade, x, y: cv2.line(shade, (x - right_px, y - down_px), (x + right_px, y + down_px), 0.85, 5)


BLEMISHES = {
    "pore": ellipse(34, 16, 0.85),
    "large pore": ellipse(60, 30, 0.8),
    "shallow chip": ellipse(40, 14, 0.4, 5),
    "long chip": ellipse(80, 12, 0.45, 4),
    "tick": tick(5, 30),
    "slanting tick": tick(35, 20),
}


@pytest.mark.parametrize("blemish", BLEMISHES)
@pytest.mark.parametrize("is_masked", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_pore_a_chip_or_a_pens_tick_does_not_set_the_greatest_width(blemish, is_masked, seed):
    stroke = jagged((40, 200), (760, 260), 3, seed)
    pixels, mask = wall([stroke], (800, 480))
    shade = np.zeros(mask.shape, np.float32)
    BLEMISHES[blemish](shade, *stroke.points[360].astype(int).tolist())
    mask[(shade > 0) & is_masked] = 255
    _, size = only_crack(darken(pixels, cv2.GaussianBlur(shade, (0, 0), 0.7)), mask)
    assert (size.max_width, size.mean_width) == (pytest.approx(3, abs=0.6), near(3))


@pytest.mark.parametrize(("width_px", "length_px"), [(5, 45), (6, 50), (8, 70), (12, 120)])
def test_a_stretch_that_is_really_wider_sets_the_greatest_width(width_px, length_px):
    points = jagged((40, 200), (760, 260), 3).points
    share = np.clip((length_px / 2 - np.abs(np.arange(len(points)) - 360)) / 10 + 0.5, 0, 1)
    _, size = only_crack(*wall([Stroke(points, 3 + (width_px - 3) * share)], (800, 480)))
    assert size.max_width == near(width_px)


def test_a_wide_crack_with_many_fine_branches_keeps_its_width():
    branches = [
        jagged((x, 260), (x + 20, 260 + side * 200), 1, x) for x in range(90, 450, 45) for side in [x % 2 * 2 - 1]
    ]
    _, size = only_crack(*wall([line(10, degrees=0), *branches]))
    assert size.max_width == near(10)


def test_a_plain_crack_is_not_in_doubt():
    assert only_crack(*wall([jagged((30, 200), (490, 300), 3)]))[0].doubt is None


@pytest.mark.parametrize(
    ("width_px", "conditions", "doubt"),
    [
        (0.3, {"grain": 0.2, "noise": 0.5}, "too fine"),
        (2, {"depth": 0}, "faint"),
        (2, {"blur_px": 3}, "blurred"),
        (4, {"depth": 0.85, "inverted": True}, "light"),
    ],
)
def test_a_crack_that_cannot_be_measured_says_why(width_px, conditions, doubt):
    pixels, mask = wall([line(width_px)], **{name: value for name, value in conditions.items() if name != "inverted"})
    crack, size = only_crack(255 - pixels if "inverted" in conditions else pixels, mask)
    assert crack.doubt == doubt
    assert size.mean_width > 0
