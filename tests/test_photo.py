import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base

from hairline.core.errors import HairlineError
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.imaging.given_mask import read_mask
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from tests.walls import gps_tags, jagged, line, save, wall

Image.register_save("HEIF", pillow_heif.as_plugin._save_heif)
Image.register_extension("HEIF", ".heic")
UPRIGHT = wall([line(3)], (400, 300))[0]
AS_STORED = {
    1: lambda each: each,
    2: np.fliplr,
    3: lambda each: np.rot90(each, 2),
    4: np.flipud,
    5: lambda each: each.swapaxes(0, 1),
    6: np.rot90,
    7: lambda each: np.rot90(each, 2).swapaxes(0, 1),
    8: lambda each: np.rot90(each, -1),
}


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("orientation", AS_STORED)
def test_every_orientation_comes_out_upright(tmp_path, orientation, suffix, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = Image.fromarray(UPRIGHT).convert(mode)
    path = save(tmp_path / f"Brücke 橋.{suffix}", AS_STORED[orientation](np.asarray(image)), exif=exif)
    assert np.array_equal(read_photo(path).pixels, image.convert("RGB"))


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("RGBA", "a.png"), ("P", "a.png"), ("L", "a.bmp"), ("RGB", "a.webp")]
)
def test_other_colour_modes_look_the_same(tmp_path, mode, name):
    Image.fromarray(UPRIGHT).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name, quality=95)
    assert np.abs(read_photo(tmp_path / name).pixels - UPRIGHT.astype(int)).mean() < 5


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {"progressive": True}),
        ("a.JPG", {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (160, 120))]}),
        ("IMG_1.HEIC", {"format": "HEIF"}),
        ("a.avif", {}),
        ("a.png", {"format": "JPEG"}),
        ("a.jpg", {"format": "HEIF"}),
        ("a.tif", {"compression": "jpeg"}),
    ],
)
def test_other_containers_and_wrong_extensions_look_the_same_and_keep_their_tags(tmp_path, name, options):
    tags = gps_tags(51.5, -0.1)
    tags[Base.Orientation] = 6
    stored = Image.fromarray(AS_STORED[6](UPRIGHT))
    stored.info["exif"] = tags.tobytes()
    is_tiff = name == "a.tif"
    stored.save(
        tmp_path / name,
        quality=90,
        **({"tiffinfo": {Base.Orientation: 6}} if is_tiff else {"exif": tags.tobytes()}),
        **options,
    )
    photo = read_photo(tmp_path / name)
    assert np.abs(photo.pixels - UPRIGHT.astype(int)).mean() < 3
    assert is_tiff or photo.origin.place == pytest.approx((51.5, -0.1))


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bit_colour_is_scaled(tmp_path, suffix):
    cv2.imwrite(tmp_path / f"a.{suffix}", UPRIGHT[..., ::-1].astype(np.uint16) * 257)
    assert np.array_equal(read_photo(tmp_path / f"a.{suffix}").pixels, UPRIGHT)


@pytest.mark.parametrize(("white", "kind"), [(65535, "<u2"), (65535, ">u2"), (4095, "<u2"), (1, "<f4"), (255, "<f4")])
def test_deep_grey_is_scaled_and_not_clipped(tmp_path, white, kind):
    path = save(tmp_path / "deep.tif", (UPRIGHT[..., 1] / 255 * white).astype(kind))
    assert np.array_equal(read_photo(path).pixels[..., 0], UPRIGHT[..., 1])


@settings(max_examples=300)
@given(st.dictionaries(st.integers(6, 110), st.integers(0, 12) | st.integers(0, 255), max_size=4))
@example({44: 1})
@example({32: 1})
@example({56: 1})
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_broken_tags_do_not_spoil_a_photo(tmp_path_factory, damage):
    exif = Image.Exif()
    exif.update({Base.Make: "Camera", Base.Orientation: 6, Base.XResolution: 72.0})
    exif.get_ifd(IFD.Exif).update({Base.FocalLength: 4.2, Base.FocalLengthIn35mmFilm: 26})
    damaged = bytes(damage.get(index, byte) for index, byte in enumerate(exif.tobytes()))
    path = save(tmp_path_factory.getbasetemp() / "tags.jpg", UPRIGHT[:30, :40], exif=damaged)
    assert sorted(read_photo(path).pixels.shape) == [3, 30, 40]


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "webp", "tif", "heic", "avif"])
@pytest.mark.parametrize("share", [0.02, 0.6, 0.97])
def test_a_truncated_photo_is_refused(tmp_path, suffix, share):
    path = save(tmp_path / f"a.{suffix}", UPRIGHT)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(HairlineError, match=r"truncated|not a photo"):
        read_photo(path)


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"progressive": True}])
@pytest.mark.parametrize("share", [0.2, 0.3])
def test_a_truncated_jpeg_is_refused_though_it_was_given_an_end(tmp_path, mode, options, share):
    Image.fromarray(UPRIGHT).convert(mode).save(path := tmp_path / "a.jpg", **options)
    assert read_photo(path).pixels.shape == UPRIGHT.shape
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)] + b"\xff\xd9")
    with pytest.raises(HairlineError, match="truncated"):
        read_photo(path)


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "AVIF", "HEIF", "WEBP", "PNG"])
def test_a_photo_that_ends_in_zeros_is_refused_only_if_they_stand_for_its_data(tmp_path, kind):
    more = {"save_all": True, "append_images": [Image.new("RGB", (160, 120))]} if kind == "MPO" else {}
    whole = save(path := tmp_path / "a.jpg", UPRIGHT, format=kind, quality=95, **more).read_bytes()
    path.write_bytes(whole + bytes(5000))
    assert read_photo(path).pixels.shape == UPRIGHT.shape
    path.write_bytes(whole[: len(whole) // 3].ljust(len(whole), b"\0"))
    with pytest.raises(HairlineError, match=r"truncated|not a photo"):
        read_photo(path)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("tags", [b"Exif\0\0II*\0", b"Exif\0\0garbagegarbage"])
def test_tags_that_are_no_tags_do_not_spoil_a_photo(tmp_path, suffix, tags):
    assert read_photo(save(tmp_path / f"a.{suffix}", UPRIGHT, exif=tags)).pixels.shape == UPRIGHT.shape


def test_a_tiff_that_would_be_misread_is_refused(tmp_path):
    with pytest.raises(HairlineError, match="32-bit TIFF"):
        read_photo(save(tmp_path / "a.tif", UPRIGHT[..., 0].astype(np.int32) << 23))


def test_a_whole_jpeg_with_a_grey_foot_is_read(tmp_path):
    pixels = np.concatenate([UPRIGHT, np.full((52, 400, 3), 128, np.uint8)])
    assert read_photo(save(tmp_path / "a.jpg", pixels)).pixels.shape == pixels.shape


def test_an_oversized_photo_is_refused_from_its_header(tmp_path):
    png = bytearray(save(tmp_path / "a.png", UPRIGHT).read_bytes())
    png[16:24] = struct.pack(">II", 30_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(HairlineError, match="over the limit of 250 MP"):
        read_photo(tmp_path / "a.png")


@pytest.mark.parametrize("crack", [1, 255, (128, 0, 0), (0, 0, 255), (0, 0, 0, 255), (255, 255, 255, 128)])
def test_a_masks_cracks_may_have_any_colour_on_black_or_on_nothing(tmp_path, crack):
    mask = np.eye(20, dtype=np.uint8)
    path = save(tmp_path / "m.png", np.multiply.outer(mask, np.array(crack, np.uint8)))
    assert np.array_equal(read_mask(path), mask * 255)


@pytest.mark.parametrize("nothing", [np.nan, np.inf, -9999, 3.4e38, 9999, 1.02])
def test_a_pixel_that_holds_no_number_or_an_outlier_changes_no_other(tmp_path, nothing):
    grey = np.tile(np.linspace(0.2, 0.8, 60, dtype=np.float32), (40, 1))
    clean = read_photo(save(tmp_path / "clean.tif", grey)).pixels
    grey[20, 30] = nothing
    photo = read_photo(save(tmp_path / "a.tif", grey))
    assert (photo.no_data, np.argwhere((photo.pixels != clean).any(axis=2)).tolist() in ([], [[20, 30]])) == (
        None,
        True,
    )


def test_what_is_transparent_is_no_crack_and_no_all_clear(tmp_path, model):
    crack, gap = jagged((20, 60), (480, 90), 3), jagged((20, 250), (480, 300), 8, seed=5)
    pixels, is_gap = wall([crack], (500, 400))[0], wall([gap], (500, 400))[1] > 0
    clear = np.dstack([pixels, np.full(is_gap.shape, 255, np.uint8)]) * ~is_gap[..., None]
    findings = findings_of(inspect(read_photo(save(tmp_path / "a.png", clear)), model), UNSCALED)
    assert (len(findings.cracks), findings.suspected, findings.result.mask[200:].any()) == (1, (), False)
    assert "transparent or holds no data, and was not inspected" in findings.advice
    with pytest.raises(HairlineError, match="shows nothing"):
        read_photo(save(tmp_path / "b.png", 0 * clear))
