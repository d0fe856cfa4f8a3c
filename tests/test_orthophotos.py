"""A georeferenced raster, read window by window."""

import csv
import json

import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine
from rasterio.warp import transform

from hairline.cli.main import main
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.mapping import orthophoto
from tests.sweeps import LONG, SHORT, bare, cracked, surfaces_in
from tests.walls import jagged

pytestmark = pytest.mark.slow
METRES = "EPSG:32633", Affine(0.002, 0, 500_000, 0, -0.002, 6_650_000)
GRIDS = {
    "metres": METRES,
    "feet": ("EPSG:2263", Affine(0.002 / 0.3048, 0, 1_000_000, 0, -0.002 / 0.3048, 200_000)),
    "degrees": ("EPSG:4326", Affine(0.002 / 55_800, 0, 15, 0, -0.002 / 111_412, 60)),
    "web mercator": ("EPSG:3857", Affine(0.00399, 0, 1e6, 0, -0.00399, 8_399_738)),
}


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(orthophoto, "_WINDOW_PX", 900)


def written(path, pixels, grid=METRES, **options):
    height, width, count = pixels.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, *grid, pixels.dtype, photometric="RGB", **options
    ) as raster:
        raster.write(np.moveaxis(pixels, 2, 0))
    return path


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_cracks_are_whole_across_windows_to_scale_and_in_their_place_on_the_earth(tmp_path, grid):
    (surface,) = surfaces_in(tmp_path / "out", written(tmp_path / "site.tif", cracked(), grid))
    assert surface["mm_per_px"] == pytest.approx(2, rel=0.003)
    assert [each["length_mm"] for each in surface["cracks"]] == pytest.approx(
        [2 * LONG.length_px, 2 * SHORT.length_px], rel=0.05
    )
    long, _ = json.loads((tmp_path / "out/cracks.geojson").read_text())["features"]
    points = (
        np.transpose(
            ~grid[1] @ np.array(transform("EPSG:4326", grid[0], *np.transpose(long["geometry"]["coordinates"])))
        )
        - 0.5
    )
    assert np.median(np.linalg.norm(points[:, None] - LONG.points, axis=2).min(axis=1)) < 0.6
    assert long["properties"]["max_width_mm"] == pytest.approx(8, abs=1)
    (row,) = csv.DictReader((tmp_path / "out/photos.csv").read_text("utf-8-sig").splitlines())
    assert (row["photo"], row["cracks"], float(row["max_width_mm"])) == ("site.tif", "2", pytest.approx(8, abs=1))


def test_one_that_is_stored_south_up_is_drawn_north_up(tmp_path):
    flipped = METRES[0], METRES[1] @ Affine(1, 0, 0, 0, -1, len(pixels := cracked()))
    found = []
    for name, values, grid in (("north", pixels, METRES), ("south", pixels[::-1], flipped)):
        (surface,) = surfaces_in(tmp_path / name, written(tmp_path / f"{name}.tif", values, grid))
        long, _ = json.loads((tmp_path / name / "cracks.geojson").read_text())["features"]
        found.append((surface["cracks"][0]["widest_at"], long["geometry"]["coordinates"]))
    (north_at, north_line), (south_at, south_line) = found
    assert south_at == pytest.approx(north_at, abs=0.5)
    assert np.allclose(south_line, north_line, rtol=0, atol=1e-8)


@pytest.mark.parametrize("kind", ["alpha", "value", "16 bits"])
def test_where_there_is_no_data_there_is_no_crack_and_no_area(tmp_path, kind):
    pixels, has_data = np.maximum(cracked([SHORT]), 1), np.ones((1000, 1500, 1), bool)
    has_data[:, 1000:] = has_data[:, 300:305] = False
    pixels = pixels * has_data
    variants = {
        "alpha": (np.dstack([pixels, np.uint8(255) * has_data]), {"alpha": "YES"}),
        "value": (pixels, {"nodata": 0}),
        "16 bits": (pixels * np.uint16(257), {"nodata": 0}),
    }
    values, options = variants[kind]
    (surface,) = surfaces_in(tmp_path / "out", written(tmp_path / "site.tif", values, **options))
    assert (len(surface["cracks"]), surface["suspected"]) == (1, [])
    assert surface["area_m2"] == pytest.approx(4, rel=0.1)


def test_one_that_is_too_coarse_gets_no_all_clear_and_a_damaged_one_is_named(tmp_path, capsys):
    coarse = written(tmp_path / "coarse.tif", cracked(), (METRES[0], METRES[1] @ Affine.scale(250)))
    whole = written(tmp_path / "cut.tif", bare()).read_bytes()
    (tmp_path / "cut.tif").write_bytes(whole[: len(whole) // 2])
    assert main(["map", str(coarse), str(tmp_path / "cut.tif"), "--out", str(tmp_path / "out"), "--report"]) == 1
    words, faults = capsys.readouterr()
    assert "Too coarse to show a crack" in words and "cut.tif: the orthophoto is truncated" in faults


def test_a_short_crack_is_found_in_a_long_strip_as_in_a_small_picture(model):
    strip = np.tile(np.hstack([bare()[:330], bare()[:330, ::-1]]), (1, 5, 1))
    pixels = cracked([jagged((300, 150), (365, 170), 3)], strip)
    assert [len(inspect(Photo("", each), model).cracks) for each in (pixels[:, :600], pixels)] == [1, 1]
