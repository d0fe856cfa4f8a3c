import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hairline.geometry.components import component_labels
from hairline.geometry.skeleton import thin
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.size import size_of
from hairline_training.data.scenes import even_stroke
from tests.walls import jagged, line, only_crack, wall

blots = arrays(bool, st.tuples(st.integers(1, 14), st.integers(1, 14)), fill=st.nothing()).flatmap(
    lambda cells: st.integers(1, 7).map(lambda size: np.kron(cells, np.full((size, size), 255)).astype(np.uint8))
)


@given(degrees=st.floats(0, 180), width_px=st.floats(1, 12))
def test_a_straight_crack_has_its_length_and_direction_at_any_angle(degrees, width_px):
    crack, size = only_crack(*wall([line(width_px, degrees, 460)]))
    assert size.length == pytest.approx(460, rel=0.01)
    assert abs((size.direction_deg - degrees + 90) % 180 - 90) < 0.5
    assert (len(crack.branches), len(crack.tips)) == (1, 2)


@given(height=st.floats(10, 80), period=st.floats(140, 400), width_px=st.floats(1.5, 8))
def test_a_winding_crack_has_its_length(height, period, width_px):
    x = np.linspace(30, 490, 900)
    stroke = even_stroke(np.column_stack([x, 260 + height * np.sin(2 * np.pi * x / period) * period / 400]), width_px)
    assert only_crack(*wall([stroke]))[1].length == pytest.approx(stroke.length_px, rel=0.01)


@pytest.mark.parametrize("width_px", [2, 6])
def test_a_jagged_crack_has_its_length(width_px):
    stroke = jagged((30, 200), (490, 300), width_px)
    assert only_crack(*wall([stroke]))[1].length == pytest.approx(stroke.length_px, rel=0.02)


@pytest.mark.parametrize("width_px", [2, 9, 40])
def test_a_crack_across_the_photo_is_measured_to_its_edges(width_px):
    _, size = only_crack(*wall([even_stroke([(-80, 250), (600, 250)], width_px)]))
    assert size.length == pytest.approx(520, rel=0.01)
    assert size.area == pytest.approx(520 * width_px, rel=0.1)


@pytest.mark.parametrize(("width_px", "degrees"), [(12, 0), (12, 24), (12, 40), (40, 0)])
def test_a_crack_with_square_ends_is_measured_to_them(width_px, degrees):
    mask = np.zeros((520, 520), np.uint8)
    cv2.fillConvexPoly(mask, cv2.boxPoints(((260, 260), (400, width_px), degrees)).round().astype(np.int32), 255)
    assert only_crack(cv2.merge([160 - mask // 2] * 3), mask)[1].length == pytest.approx(400, rel=0.01)


def test_a_ring_has_no_tips():
    turn = np.linspace(0, 2 * np.pi, 700)
    crack, size = only_crack(*wall([even_stroke(260 + 150 * np.column_stack([np.cos(turn), np.sin(turn)]), 4)]))
    assert crack.tips == ()
    assert size.length == pytest.approx(2 * np.pi * 150, rel=0.01)


def test_a_fork_is_one_crack_of_three_branches_that_meet():
    tips = [(260, 30), (80, 470), (460, 450)]
    strokes = [even_stroke([(260, 250), tip], 4) for tip in tips]
    crack, size = only_crack(*wall(strokes))
    assert len(crack.branches) == 3
    assert np.allclose(sorted(crack.tips), sorted(tips), atol=3)
    assert len({tuple(branch.points[end]) for branch in crack.branches for end in (0, -1)}) == 4
    assert size.length == pytest.approx(sum(each.length_px for each in strokes), rel=0.01)
    assert size.max_width == pytest.approx(4, abs=0.4)


def test_bumps_and_pinholes_in_the_mask_add_no_branches():
    pixels, mask = wall([line(7, degrees=0)])
    for x in range(90, 440, 35):
        cv2.circle(mask, (x, 254), 3, 255, -1)
        mask[260, x + 15] = 0
    crack, size = only_crack(pixels, mask)
    assert len(crack.branches) == 1
    assert size.length == pytest.approx(400, rel=0.01)


def test_cracks_are_numbered_from_the_longest():
    strokes = [even_stroke([(40, y), (40 + length, y)], 3) for y, length in ((100, 200), (250, 400), (400, 100))]
    pixels, mask = wall(strokes)
    cracks = inspect(Photo("", pixels), mask).cracks
    assert [(each.id, round(size_of(each, None).length, -1)) for each in cracks] == [(1, 400), (2, 200), (3, 100)]


@given(blots)
def test_thinning_keeps_every_piece_and_every_hole(mask):
    thinned = np.zeros_like(mask)
    thinned[tuple(thin(mask).points.T[::-1])] = 255
    assert not (thinned & ~mask).any()
    assert cv2.connectedComponents(thinned)[0] == cv2.connectedComponents(mask)[0]
    holes = [cv2.connectedComponents(255 - np.pad(each, 1), connectivity=4)[0] for each in (thinned, mask)]
    assert holes[0] == holes[1]


@given(blots | arrays(bool, st.tuples(st.integers(1, 30), st.integers(1, 30)), fill=st.nothing()))
def test_pieces_are_those_that_opencv_finds(mask):
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    area = np.flatnonzero(mask)
    numbers = component_labels(area, mask.shape[1]).tolist()
    assert set(numbers) == set(range(count - 1))
    assert len(set(zip(numbers, labels.take(area), strict=True))) == count - 1


@given(blots, st.integers(0, 255))
def test_any_mask_on_any_photo_gives_finite_figures(mask, seed):
    pixels = np.random.default_rng(seed).integers(0, seed + 1, (*mask.shape, 3), np.uint8)
    cracks = measure_cracks(Photo("", pixels), mask)
    assert len(cracks) < cv2.connectedComponents(mask)[0]
    for crack in cracks:
        size = size_of(crack, None)
        assert np.isfinite([size.length, size.area, size.uncertainty, size.direction_deg]).all()
        assert 0 < size.mean_width <= size.max_width
        assert mask[crack.seed[::-1]]
