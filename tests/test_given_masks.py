import json

import cv2
import numpy as np
import pytest
from PIL import Image

from hairline.cli.main import main
from hairline.core.errors import HairlineError
from hairline.imaging.given_mask import parse_mask_value, read_mask
from hairline_training import cli
from hairline_training.data.folders import find_labelled
from tests.walls import jagged, save, wall

STROKES = [jagged((20, y), (380, y + 15), width_px, y) for y, width_px in ((50, 2), (140, 3), (230, 6))]
PIXELS, MASK = wall(STROKES, (400, 300))
NUMBERS = cv2.connectedComponents(MASK)[1].astype(np.uint8)
CORNER = np.s_[265:295, 5:45]


def coloured(numbers, palette=(0, 0, 0, 255, 0, 0, 0, 128, 0, 0, 0, 100)):
    image = Image.fromarray(numbers)
    image.putpalette(palette)
    return image


def with_corner(mask, value):
    mask = mask.copy()
    mask[CORNER] = value
    return mask


def with_void_rim():
    return np.where(MASK > 0, 1, cv2.dilate(MASK, np.ones((5, 5)))).astype(np.uint8)


FORMS = {
    "numbers.png": Image.fromarray(NUMBERS),
    "one-and-two.png": Image.fromarray(1 + MASK // 255),
    "ignore.png": Image.fromarray(with_corner(MASK // 255, 255)),
    "void-rim.png": coloured(with_void_rim(), [0, 0, 0, 128, 0, 0, *[0] * 759, 224, 224, 192]),
    "colours.png": coloured(NUMBERS),
    "greys.png": Image.fromarray(NUMBERS * 85),
    "framed.png": Image.fromarray(cv2.rectangle(MASK.copy(), (0, 0), (399, 299), 255, 3)),
    "inset-frame.png": Image.fromarray(cv2.rectangle(MASK.copy(), (2, 2), (397, 297), 255, 1)),
    "deep-numbers.png": Image.fromarray(np.array([0, 1, 2, 1000], np.uint16)[NUMBERS]),
    "deep-ignore.png": Image.fromarray(with_corner((MASK // 255).astype(np.uint16), 65535)),
    "stray.png": Image.fromarray(np.where(np.indices(MASK.shape).prod(axis=0) == 391, 1, MASK).astype(np.uint8)),
}


@pytest.mark.parametrize("name", FORMS)
def test_no_crack_is_lost_or_added_however_the_mask_names_them(tmp_path, name):
    save(tmp_path / "images" / name, PIXELS)
    (tmp_path / "masks").mkdir()
    FORMS[name].save(tmp_path / "masks" / name)
    assert np.array_equal(read_mask(tmp_path / "masks" / name), MASK)
    assert np.array_equal(find_labelled([tmp_path], "val")[0].read()[1], MASK)


def test_a_dark_colour_is_kept_beside_a_bright_one_in_a_jpeg(tmp_path):
    coloured(NUMBERS).convert("RGB").save(tmp_path / "mask.jpg", quality=95, subsampling=0)
    assert cv2.connectedComponents(read_mask(tmp_path / "mask.jpg"))[0] - 1 == 3


def test_a_weak_mark_is_kept_beside_a_strong_one_on_soft_edges_and_on_a_clear_layer(tmp_path):
    soft = cv2.GaussianBlur(np.array([0, 255, 255, 100], np.uint8)[NUMBERS], (0, 0), 0.8)
    for pixels in (soft, np.dstack([0 * PIXELS, soft])):
        assert cv2.connectedComponents(read_mask(save(tmp_path / "mask.png", pixels)))[0] - 1 == 3


def test_a_jpeg_keeps_a_named_value_whole_and_is_refused_if_it_lost_its_numbers(tmp_path):
    named = read_mask(save(tmp_path / "a.jpg", MASK), [(255, 255, 255)])
    assert np.count_nonzero(named != MASK) < 0.02 * np.count_nonzero(MASK)
    with pytest.raises(HairlineError, match="save the mask as PNG"):
        read_mask(save(tmp_path / "b.jpg", NUMBERS, quality=95))


def test_the_ignore_value_of_a_set_is_unknown_also_in_a_mask_with_no_crack(tmp_path):
    for name, mask in {"a": MASK // 255, "b": with_corner(0 * MASK, 255)}.items():
        save(tmp_path / f"images/{name}.png", PIXELS)
        save(tmp_path / f"masks/{name}.png", mask)
    _, label, unknown = find_labelled([tmp_path], "val")[1].read_with_unknown()
    assert (label.any(), unknown[CORNER].all()) == (False, True)


def test_a_mask_with_an_area_among_its_classes_is_refused_until_the_crack_is_named(tmp_path, capsys):
    photo, mask = save(tmp_path / "images/a.png", PIXELS), save(tmp_path / "masks/a.png", with_corner(MASK // 255, 2))
    inspecting = ["inspect", str(photo), "--mask", str(mask), "--out", str(tmp_path / "out")]
    evaluating = ["evaluate", "--data", str(tmp_path), "--json"]
    assert (main(inspecting), cli.main(evaluating)) == (1, 2)
    assert capsys.readouterr().err.count("holds the values 1, 2; name those that are cracks with --mask-value") == 2
    assert cli.main([*evaluating, "--mask-value", "1"]) == 0
    (scores,) = json.loads(capsys.readouterr().out)["models"]["default"]["folders"].values()
    assert scores["line_f1"] > 0.95
    assert [main([*inspecting, "--mask-value", value]) for value in ("7", "1")] == [1, 0]
    assert len(json.loads((tmp_path / "out/a.json").read_text())["cracks"]) == 3


def test_a_line_of_255_beside_class_numbers_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(HairlineError, match="1, 2, 255"):
        read_mask(save(tmp_path / "m.png", np.where(NUMBERS == 3, 255, NUMBERS).astype(np.uint8)))


@pytest.mark.parametrize(
    ("text", "value"), [(" 2", (2, 2, 2)), ("#80FF00", (128, 255, 0)), ("256", None), ("red", None)]
)
def test_a_masks_value_is_a_number_or_a_colour(text, value):
    if value:
        assert parse_mask_value(text) == value
    else:
        with pytest.raises(HairlineError, match="number up to 255"):
            parse_mask_value(text)


def test_a_mask_of_speckle_is_refused_with_its_count(tmp_path, capsys):
    mask = np.zeros((660, 660), np.uint8)
    mask[30:630:4, 30:630:4] = 255
    photo, given = save(tmp_path / "wall.png", np.full((660, 660, 3), 128, np.uint8)), save(tmp_path / "m.png", mask)
    assert main(["inspect", str(photo), "--mask", str(given), "--out", str(tmp_path / "out")]) == 1
    assert "22,500 pieces" in capsys.readouterr().err
