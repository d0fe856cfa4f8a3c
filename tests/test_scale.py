import io
import re

import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from hairline.core.errors import HairlineError
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.card import find_cards
from hairline.measurement.scale import scale_from_distance, scale_from_points, typed_scale
from hairline.presentation.exports.card import card_pdf, card_png
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph, seen_through, tilt, with_card
from tests.walls import jagged, line, save, wall

SIZE = (2000, 1500)


def in_mm(inspection):
    return findings_of(inspection, SCHEMES["eurocode"])


@pytest.mark.parametrize(("degrees", "axis"), [(0, 0), (20, 45), (40, 0), (40, 90), (-40, 130)])
def test_the_card_gives_length_and_width_on_a_tilted_wall(rng, degrees, axis):
    scene, mask = crack_wall(concrete(rng, *SIZE), [even_stroke([(900, 1250), (1700, 650)], 10)])
    view = tilt(SIZE, degrees, axis)
    photo = Photo("", photograph(rng, seen_through(with_card(scene, (420, 400), 0.2), view)))
    inspection = inspect(photo, cv2.threshold(seen_through(mask, view), 127, 255, cv2.THRESH_BINARY)[1])
    (crack,) = in_mm(inspection).cracks
    assert inspection.scale.source == "card"
    assert crack.mm.length == pytest.approx(200, rel=0.01)
    assert crack.mm.mean_width == pytest.approx(2, rel=0.04)


@pytest.mark.parametrize("turns", range(4))
def test_the_card_is_found_any_way_up_and_under_a_thumb(rng, turns):
    scene = with_card(concrete(rng, 1200, 900), (300, 300), 0.25)
    cv2.circle(scene, (320, 500), 90, (200, 150, 130), -1)
    (card,) = find_cards(Photo("", np.ascontiguousarray(np.rot90(photograph(rng, scene), turns))))
    assert card.scale.mm_per_px == pytest.approx(0.25, rel=0.005)


def test_no_card_is_reported_as_a_crack_even_at_full_sensitivity_or_in_a_given_mask(rng):
    scene = with_card(with_card(concrete(rng, 1400, 900), (100, 100), 0.15), (850, 550), 0.25)
    mask = np.zeros(scene.shape[:2], np.uint8)
    mask[98:102, 100:670] = mask[640:644, 860:1180] = 255
    inspection = inspect(Photo("", photograph(rng, scene)), mask)
    assert inspection.cracks == ()
    assert inspection.scale.mm_per_px == pytest.approx(0.15, rel=0.005)


def test_the_model_finds_the_crack_beside_the_card_and_nothing_else(rng, model):
    scene, _ = crack_wall(concrete(rng, 1200, 900), [jagged((100, 750), (1100, 700), 3)])
    (crack,) = in_mm(inspect(Photo("", photograph(rng, with_card(scene, (300, 100), 0.15))), model)).cracks
    assert crack.mm.mean_width == pytest.approx(0.45, abs=0.04)


def test_other_peoples_markers_give_no_scale(rng):
    scene = concrete(rng, 900, 600)
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)
    for key, (x, y) in {3: (50, 50), 200: (700, 80), 201: (100, 400), 205: (400, 200), 207: (650, 420)}.items():
        scene[y : y + 120, x : x + 120] = np.pad(markers.generateImageMarker(key, 96), 12, constant_values=255)[
            ..., None
        ]
    assert find_cards(Photo("", scene)) == ()


def test_the_card_prints_at_bank_card_size():
    card = Image.open(io.BytesIO(card_png()))
    assert card.info["dpi"] == pytest.approx((600, 600), abs=0.1)
    assert np.divide(card.size, 600 / 25.4) == pytest.approx((85.6, 53.98), abs=0.03)
    (found,) = find_cards(Photo("", np.asarray(card.convert("RGB"))))
    assert found.scale.mm_per_px == pytest.approx(25.4 / 600, rel=0.001)
    pdf = card_pdf()
    page_pt, page_px = (
        float(re.search(pattern, pdf)[1]) for pattern in (rb"/MediaBox \[ 0 0 ([\d.]+)", rb"/Width (\d+)")
    )
    assert page_px / page_pt * 72 == pytest.approx(600)


def test_with_no_scale_there_are_no_millimetres():
    pixels, mask = wall([line(3)])
    findings = in_mm(inspect(Photo("", pixels), mask))
    assert (findings.cracks[0].mm, findings.area_m2, findings.cracks[0].grade.name) == (None, None, "Weak")


def test_a_typed_scale_multiplies_every_figure():
    pixels, mask = wall([line(3)])
    findings = in_mm(inspect(Photo("", pixels), mask).with_scale(typed_scale(0.5)))
    (crack,) = findings.cracks
    for name in ("length", "mean_width", "max_width", "uncertainty"):
        assert getattr(crack.mm, name) == pytest.approx(getattr(crack.px, name) / 2)
    assert findings.length_per_area == pytest.approx(0.2 / 0.26**2, rel=0.01)
    assert findings.finest_width == 0.25
    assert "Step closer" in findings.advice


def test_two_points_far_apart_give_a_surer_scale():
    far, near = scale_from_points((0, 0), (600, 800), 250), scale_from_points((0, 0), (30, 40), 12.5)
    assert far.mm_per_px == near.mm_per_px == pytest.approx(0.25)
    assert far.uncertainty < near.uncertainty
    with pytest.raises(HairlineError, match="apart"):
        scale_from_points((5, 5), (5, 5), 100)


def tagged(tmp_path, size=(600, 400), xmp=b"", **tags):
    exif = Image.Exif()
    exif.update({Base[name]: tags.pop(name) for name in ("Software", "DateTime") if name in tags})
    exif.get_ifd(IFD.Exif).update({Base[name]: value for name, value in tags.items()})
    return read_photo(save(tmp_path / "a.jpg", np.zeros((*size[::-1], 3), np.uint8), exif=exif, xmp=xmp))


DATES = ("DateTime", "DateTimeOriginal")
SENSOR = {"FocalLength": 18.0, "FocalPlaneXResolution": 100.0, "FocalPlaneResolutionUnit": 4}


@pytest.mark.parametrize(
    ("size", "tags"),
    [
        ((600, 400), {"FocalLengthIn35mmFilm": 36}),
        ((400, 600), {"FocalLengthIn35mmFilm": 36, "ExifImageWidth": 6000, "ExifImageHeight": 4000}),
        ((600, 400), {**SENSOR, "ExifImageWidth": 1800, "ExifImageHeight": 1200}),
        ((600, 338), {**SENSOR, "ExifImageWidth": 1800, "ExifImageHeight": 1012, "FocalLengthIn35mmFilm": 36}),
        (
            (600, 400),
            {"FocalLengthIn35mmFilm": 36, "Software": "Ver.1.02", **dict.fromkeys(DATES, "2026:05:01 10:00:00")},
        ),
    ],
)
def test_distance_and_lens_give_the_scale_even_after_resizing(tmp_path, size, tags):
    scale = scale_from_distance(tagged(tmp_path, size, **tags), 1.2)
    assert (scale.source, scale.mm_per_px, scale.uncertainty) == ("distance", pytest.approx(2), 0.1)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({}, "no focal length"),
        ({"FocalLength": 4.2}, "no focal length and sensor size"),
        ({"FocalLengthIn35mmFilm": 0}, "no focal length"),
        ({"FocalLengthIn35mmFilm": 26, "ExifImageWidth": 4000, "ExifImageHeight": 3000}, "cropped"),
        ({"FocalLengthIn35mmFilm": 26, "DigitalZoomRatio": 2.0}, "digital zoom"),
        ({**SENSOR, "ExifImageWidth": 600, "ExifImageHeight": 400}, "fit no camera's sensor"),
        ({**SENSOR, "FocalLengthIn35mmFilm": 27}, "disagree"),
        ({"FocalLengthIn35mmFilm": 26, "Software": "Adobe Photoshop 25.0"}, "an editor saved"),
        ({"FocalLengthIn35mmFilm": 26, "xmp": b'<d crs:HasCrop="True"/>'}, "an editor saved"),
        (
            {"FocalLengthIn35mmFilm": 26, "DateTime": "2026:05:03 20:00:00", "DateTimeOriginal": "2026:05:01 10:00:00"},
            "an editor saved",
        ),
        ({"FocalLengthIn35mmFilm": 26, "size": (640, 360)}, "16:9 or a square"),
        ({"FocalLengthIn35mmFilm": 26, "size": (400, 400)}, "16:9 or a square"),
    ],
)
def test_a_distance_is_refused_where_the_lens_is_not_known(tmp_path, tags, cause):
    with pytest.raises(HairlineError, match=cause):
        scale_from_distance(tagged(tmp_path, **tags), 1.2)


@pytest.mark.parametrize(
    ("xmp", "mm_per_px"),
    [
        (b'<d drone-dji:LRFStatus="Normal" drone-dji:LRFTargetDistance="6.000"/>', pytest.approx(10)),
        (b"<drone-dji:LRFTargetDistance>3.0</drone-dji:LRFTargetDistance>", pytest.approx(5)),
        (b'<d drone-dji:LRFStatus="TooClose" drone-dji:LRFTargetDistance="2.000"/>', None),
        (b'<d drone-dji:LRFTargetDistance="0.000"/>', None),
        (b'<d drone-dji:RelativeAltitude="+6.0"/>', None),
    ],
)
def test_only_a_good_rangefinder_reading_gives_a_scale_by_itself(tmp_path, xmp, mm_per_px):
    scale = inspect(tagged(tmp_path, xmp=xmp, FocalLengthIn35mmFilm=36), np.zeros((400, 600), np.uint8)).scale
    assert (scale and scale.mm_per_px) == mm_per_px
