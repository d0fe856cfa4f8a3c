"""Cuts real photos into overlapping views and maps them; or times mapping on large rendered jobs.

python -m benchmarks.mapping cut PHOTO...
python -m benchmarks.mapping sweep COLUMNS ROWS WIDTH_PX
python -m benchmarks.mapping orthophoto MEGAPIXELS
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations
from multiprocessing import Process
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.timing.commands import timed
from hairline.core.arrays import Floats, Pixels
from hairline.detection.model import load_model
from hairline.geometry.homography import mapped, similarity
from hairline.geometry.polyline import step_lengths
from hairline.imaging.encoding import as_jpeg
from hairline.imaging.photo import Photo, PhotoInfo, read_photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, photograph
from hairline_training.data.sweeps import sweep

_TILE_PX = 2048


def _save(folder: Path, photos: Iterable[Pixels]) -> None:
    (folder / "photos").mkdir()
    for number, pixels in enumerate(photos):
        (folder / f"photos/{number}.jpg").write_bytes(as_jpeg(pixels, 92))


def _apart(work: Callable[..., None], *arguments: object) -> None:
    """A timed command's peak memory would include that of this process."""
    process = Process(target=work, args=arguments)
    process.start()
    process.join()


def _mapped(folder: Path) -> tuple[dict[str, Any], str, float]:
    """The largest surface; the seconds of inspecting alone, and those that mapping adds; and its peak MB."""
    arguments = folder / "photos", "--out", folder / "out"
    inspecting, _ = timed("-m", "hairline", "inspect", *arguments, "--each-photo")
    mapping, peak_mb = timed("-m", "hairline", "map", *arguments)
    surfaces = json.loads((folder / "out/map.json").read_text())["surfaces"]
    return max(surfaces, key=lambda each: len(each["photos"])), f"{inspecting:.1f} | {mapping:.1f}", peak_mb


def _worst_seam_px(to_surface: dict[int, Floats], views: list[Floats], view: PhotoInfo, whole: PhotoInfo) -> float:
    grid, worst = np.indices((9, 9)).reshape(2, -1).T / 8 * view.corners[2], 0.0
    for one, other in combinations(to_surface, 2):
        on_wall = mapped(np.linalg.inv(views[one]), grid)
        truth = mapped(views[other], on_wall)
        errors = mapped(np.linalg.inv(to_surface[other]) @ to_surface[one], grid) - truth
        worst = np.linalg.norm(errors, axis=1)[view.contains(truth) & whole.contains(on_wall)].max(initial=worst)
    return worst


def cut(paths: list[Path]) -> None:
    print("| Photo | Views | Joined | Worst seam px | Length | Retaken whole | Inspecting s | Mapping s |")
    model = load_model()
    for path in paths:
        photo = read_photo(path)
        retaken = Photo("", photograph(np.random.default_rng(0), photo.pixels, 0.4))
        whole_px, retaken_px = (
            sum(crack.length_px for crack in inspect(each, model).cracks) for each in (photo, retaken)
        )
        for side in (3, 10):
            photos, views = zip(*sweep(np.random.default_rng(side), photo.pixels, side, side), strict=True)
            with tempfile.TemporaryDirectory() as folder:
                _save(Path(folder), photos)
                surface, costs, _ = _mapped(Path(folder))
            to_surface = {int(Path(each["file"]).stem): np.array(each["to_surface"]) for each in surface["photos"]}
            first = min(to_surface)
            to_wall = np.linalg.inv(to_surface[first] @ views[first])
            lines = [
                mapped(to_wall, np.array(each)[:, :2]) for crack in surface["cracks"] for each in crack["branches"]
            ]
            length_px = sum(step_lengths(line)[photo.contains(line[1:])].sum() for line in lines)
            seam_px = _worst_seam_px(to_surface, list(views), Photo("", photos[0]), photo)
            errors = " | ".join(f"{each / whole_px - 1:+.1%}" for each in (length_px, retaken_px))
            print(f"| {path.stem} | {side**2} | {len(to_surface)} | {seam_px:.2f} | {errors} | {costs} |", flush=True)


def _tile(column: int, row: int) -> Pixels:
    """Of an endless wall."""
    rng = np.random.default_rng([column, row])
    return crack_wall(concrete(rng, _TILE_PX, _TILE_PX), [crack_stroke(rng, (100, 700), (1900, 1200), 3)])[0]


def _write_sweep(folder: Path, columns: int, rows: int, width_px: int) -> None:
    tile, size = lru_cache(maxsize=64)(_tile), np.array([width_px, width_px * 3 // 4])

    def photo(row: int, column: int) -> Pixels:
        corner = (size * (column, row) * 0.6).astype(int)
        (left, top), (right, bottom) = corner // _TILE_PX, (corner + size) // _TILE_PX + 1
        wall = np.vstack([np.hstack([tile(x, y) for x in range(left, right)]) for y in range(top, bottom)])
        return cv2.warpAffine(wall, similarity(_TILE_PX * np.array([left, top]) - corner, 1.0)[:2], size.tolist())

    _save(folder, (photo(row, column) for column in range(columns) for row in range(rows)))


def large_sweep(columns: int, rows: int, width_px: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _apart(_write_sweep, Path(folder), columns, rows, width_px)
        surface, costs, peak_mb = _mapped(Path(folder))
    joined = f"{len(surface['photos'])} of {columns * rows} photos, {len(surface['cracks'])} cracks"
    print(f"| {joined} | {costs} | {peak_mb:.0f} MB |")


def _write_orthophoto(path: Path, count: int) -> None:
    import rasterio

    tile, side_px = np.moveaxis(_tile(0, 0), 2, 0), count * _TILE_PX
    grid = "EPSG:32633", rasterio.Affine(0.001, 0, 500_000, 0, -0.001, 5_000_000)
    options = {"tiled": True, "compress": "JPEG", "photometric": "YCBCR", "BIGTIFF": "YES"}
    with rasterio.open(path, "w", "GTiff", side_px, side_px, 3, *grid, "uint8", **options) as raster:
        for top, left in np.indices((count, count)).reshape(2, -1).T * _TILE_PX:
            raster.write(tile, window=((top, top + _TILE_PX), (left, left + _TILE_PX)))


def orthophoto(megapixels: float) -> None:
    count = round(megapixels**0.5 * 1000 / _TILE_PX)
    with tempfile.TemporaryDirectory() as folder:
        _apart(_write_orthophoto, path := Path(folder, "site.tif"), count)
        seconds, peak_mb = timed("-m", "hairline", "map", path, "--out", Path(folder, "out"))
        cracks = json.loads(Path(folder, "out/map.json").read_text())["surfaces"][0]["cracks"]
    size = f"{(count * _TILE_PX) ** 2 / 1e6:.0f} MP"
    print(f"| {size} | {len(cracks)} of {count**2} cracks | {seconds:.0f} s | {peak_mb:.0f} MB |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cut", *photos]:
            cut(list(map(Path, photos)))
        case ["sweep", columns, rows, width_px]:
            large_sweep(int(columns), int(rows), int(width_px))
        case ["orthophoto", megapixels]:
            orthophoto(float(megapixels))
        case _:
            sys.exit(__doc__)
