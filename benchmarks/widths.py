"""Widths against gauge readings on real cracks, and against the truth on rendered ones.

python -m benchmarks.widths DATA/widths/profiles.csv
"""

import argparse
import csv
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points
from hairline.imaging.photo import Photo
from hairline.measurement.centre_lines import centre_lines
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.size import size_of
from hairline.measurement.stations import place_stations
from hairline.measurement.widths import FLOOR_DEPTH, read_widths
from hairline_training.data.rendering import crack_stroke, darken
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph

_WIDTHS_PX = (0.5, 1, 1.5, 2, 3, 4, 6, 10, 20, 40, 60)
_STRIP_PX = 30
_RIM_PX = 40


def _as_strips(profiles: list[Floats]) -> tuple[Photo, Mask]:
    """One photo with a short straight crack for each profile, and a 5 px mask on its darkest part."""
    grey = np.stack([np.pad(each, (_RIM_PX, _RIM_PX + 33 - len(each)), "edge") for each in profiles])
    mask = np.zeros((len(profiles), _STRIP_PX, grey.shape[1]), np.uint8)
    for strip, profile in zip(mask, profiles, strict=True):
        middle = _RIM_PX + 10 + profile[10:22].argmin()
        strip[5:-5, middle - 2 : middle + 3] = 255
    pixels = cv2.cvtColor(grey.round().astype(np.uint8).repeat(_STRIP_PX, axis=0), cv2.COLOR_GRAY2RGB)
    return Photo("", pixels), mask.reshape(pixels.shape[:2])


def real(path: Path) -> None:
    rows = list(csv.DictReader(path.read_text().splitlines()))
    sites = np.array([row["site"] for row in rows])
    mm_per_px = np.array([float(row["mm_per_px"]) for row in rows])
    truth = np.array([float(row["width_mm"]) for row in rows]) / mm_per_px
    photo, mask = _as_strips([np.array(row["grey"].split(), float) for row in rows])

    sizes = sorted((size_of(crack, None) for crack in measure_cracks(photo, mask)), key=lambda size: size.widest_at[1])
    errors = np.abs([size.mean_width for size in sizes] - truth)
    print(f"{len(rows)} gauge readings: mean error {errors.mean():.4f} px, {(errors * mm_per_px).mean():.3f} mm")
    print(f"  within 0.1 mm: {(errors * mm_per_px <= 0.1).mean():.1%}")
    print(f"  within the stated uncertainty: {(errors <= [size.uncertainty for size in sizes]).mean():.1%}")

    stations = place_stations(centre_lines(mask))
    strips = (stations.points[:, 1] // _STRIP_PX).astype(int)
    grey = photo.grey
    by_depth = {
        depth: np.abs(np.bincount(strips, read_widths(grey, stations, depth).widths_px) / np.bincount(strips) - truth)
        for depth in np.arange(0.74, 0.95, 0.01)
    }
    print(f"  best floor depth {min(by_depth, key=lambda depth: by_depth[depth].mean()):.2f}, shipped {FLOOR_DEPTH}")
    for site in sorted(set(sites)):
        own = sites == site
        _, depth = min((each[~own].mean(), depth) for depth, each in by_depth.items())
        print(
            f"  {site}, {own.sum()} readings: {errors[own].mean():.3f} px; "
            f"{by_depth[depth][own].mean():.3f} px with the other site's floor depth of {depth:.2f}"
        )


def _rendered_crack(rng: np.random.Generator, width_px: float, condition: str) -> tuple[Photo, Mask]:
    angle = rng.uniform(0, np.pi)
    reach = 200 * np.array([np.cos(angle), np.sin(angle)])
    points: list[Points] = [260 - reach, 260 + reach]
    if condition == "jagged":
        points = list(crack_stroke(rng, tuple(points[0]), tuple(points[1]), width_px).points)
    depth = {"pale floor": rng.uniform(0.55, 0.75), "black floor": 1.0}.get(condition, rng.uniform(0.78, 0.92))
    wall = concrete(rng, 520, 520, grain=5 if condition == "rough" else 1)
    scene, mask = crack_wall(wall, [even_stroke(points, width_px)], depth)
    if condition == "shadow's edge":
        y, x = np.mgrid[:520, :520] - 260
        aside = y * np.cos(angle) - x * np.sin(angle) + rng.choice([-1, 0, 1]) * (width_px / 2 + rng.uniform(2, 8))
        scene = darken(scene, np.clip(aside + 0.5, 0, 1).astype(np.float32) / 2)
    if condition == "fat mask":
        mask = cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15)))
    blur_px = rng.uniform(1.5, 2.5) if condition == "out of focus" else rng.uniform(0.5, 1.5)
    return Photo("", photograph(rng, scene, blur_px, rng.uniform(1, 6), int(rng.uniform(60, 95)))), mask


def rendered(repeats: int) -> None:
    rng = np.random.default_rng(2027)
    print("\n| Rendered | Within 0.25 px or 5% | Within the uncertainty | Mean error up to 4 px |\n|---|---|---|---|")
    for condition in (
        "plain",
        "jagged",
        "fat mask",
        "rough",
        "shadow's edge",
        "out of focus",
        "black floor",
        "pale floor",
    ):
        results = []
        for width_px, _ in product(_WIDTHS_PX, range(repeats)):
            size = size_of(measure_cracks(*_rendered_crack(rng, width_px, condition))[0], None)
            results.append((width_px, abs(size.mean_width - width_px), size.uncertainty))
        truth, errors, uncertainties = np.array(results).T
        print(
            f"| {condition} | {(errors <= np.maximum(0.25, 0.05 * truth)).mean():.0%} "
            f"| {(errors <= uncertainties).mean():.0%} | {errors[truth <= 4].mean():.2f} px |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    real(arguments.profiles)
    rendered(arguments.repeats)
