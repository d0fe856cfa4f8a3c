import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid, shrunk_mask
from hairline.inspection.pipeline import inspect
from hairline.presentation.bands import band_looks
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.view import View
from hairline.presentation.exports.pictures import overlay_png, side_by_side_png
from hairline.presentation.wording import Units
from hairline_training.data.scenes import even_stroke
from tests.walls import wall

points = st.tuples(st.floats(0, 500), st.floats(0, 500)).map(np.array)


@pytest.fixture(scope="module")
def findings():
    strokes = [even_stroke([(60, 150), (740, 150)], 12), even_stroke([(60, 351), (740, 351)], 1)]
    pixels, mask = wall(strokes, (801, 603))
    return findings_of(inspect(Photo("", pixels), mask), UNSCALED)


@given(anchor=points, shift=points, factor=st.floats(0.1, 10))
def test_the_point_under_the_finger_stays_under_it(anchor, shift, factor):
    view = View((640, 480), (900, 700), 0.4)
    assert view.moved(anchor, shift, factor).to_picture(view.to_photo(anchor)) == pytest.approx(
        anchor + shift, abs=1e-6
    )


def test_at_full_zoom_the_view_holds_the_photos_own_pixels(findings):
    pixels = findings.result.photo.pixels
    assert np.array_equal(View((101, 101), (400, 150), 1).on(Pyramid(pixels)), pixels[100:201, 350:451])


@pytest.mark.parametrize("zoom", [0.06, 0.2, 1, 8])
def test_a_fine_crack_shows_in_the_mask_at_its_place_at_any_zoom(findings, zoom):
    painter = Painter(Pyramid(findings.result.photo.pixels), findings, Units("px"))
    assert painter.mask(View((101, 101), (400, 351), zoom), findings.result.mask)[49:52, 50].max() > 150


def test_the_overlay_is_full_size_and_coloured_by_band(findings):
    picture = np.asarray(Image.open(io.BytesIO(overlay_png(findings.result.photo, findings, Units("px"))))).astype(int)
    assert np.array_equal(picture[220:300], findings.result.photo.pixels[220:300])
    *bands, _, _ = band_looks(UNSCALED, Units("px"))
    for row, width_px in ((150, 12), (351, 1)):
        colour = bands[sum(limit < width_px for limit in UNSCALED.bands)].colour
        assert np.median(picture[row, 100:700], axis=0) == pytest.approx(colour, abs=45)


def test_side_by_side_is_the_photo_then_the_mask(findings):
    picture = np.asarray(Image.open(io.BytesIO(side_by_side_png(findings.result))))
    assert np.array_equal(picture[:, :801], findings.result.photo.pixels)
    assert np.array_equal(picture[:, 801:, 0], findings.result.mask)


@given(arrays(bool, st.tuples(st.integers(1, 40), st.integers(1, 40))), st.integers(0, 6))
def test_a_shrunk_mask_is_white_wherever_a_pixel_of_it_was(is_crack, halvings):
    mask = is_crack.astype(np.uint8) * 255
    wanted = np.zeros_like(Pyramid(mask).level(halvings))
    wanted[tuple(np.argwhere(mask).T >> halvings)] = 255
    assert np.array_equal(shrunk_mask(mask, halvings), wanted)
