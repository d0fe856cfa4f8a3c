"""Puts many cracks on a crop at once: a mesh, as shrinkage leaves it, or a row of them, as along rebar."""

import cv2
import numpy as np
from scipy.spatial import Voronoi

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline_training.data.added_cracks import crack_shade, straight_stroke
from hairline_training.data.rendering import LABEL_RIM_PX, cover, darken, mottle

_CELL_PX = (11, 170)
_SPACING_PX = (12, 150)
# A mesh is drawn this many times too large and then shrunk, which gives widths in fractions of a pixel.
_OVERSAMPLING = 4
_FEWEST_POINTS_PER_EDGE = 12


def add_crack_pattern(rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
    coverage, label, width_px = (_mesh if rng.random() < 0.55 else _parallel_cracks)(rng, pixels.shape[0])
    return darken(pixels, crack_shade(rng, pixels, coverage, width_px)), label


def _mesh(rng: np.random.Generator, size_px: int) -> tuple[Floats, Mask, float]:
    """The edges of Voronoi cells, made ragged. In a young mesh many have not yet opened."""
    cell_px = np.exp(rng.uniform(*np.log(_CELL_PX)))
    width_px = np.exp(rng.uniform(np.log(0.6), np.log(min(4, cell_px / 9))))
    span_px = size_px + 4 * cell_px
    cells = Voronoi(rng.uniform(0, span_px, (int((span_px / cell_px) ** 2), 2)) - 2 * cell_px)
    ridges = np.array(cells.ridge_vertices)
    ridges = ridges[(ridges.min(axis=1) >= 0) & (rng.random(len(ridges)) > rng.choice([0, 0, 0.15, 0.35]))]
    ends = np.clip(cells.vertices, -span_px, 2 * span_px)[ridges]
    edges = np.linspace(ends[:, 0], ends[:, 1], max(_FEWEST_POINTS_PER_EDGE, int(cell_px / 2)), axis=1)
    edges = _made_ragged(rng, edges, size_px, cell_px)

    widths_px = width_px * np.exp(rng.uniform(0, 0.35) * rng.integers(-1, 2, len(edges)))
    drawn = np.zeros((2, _OVERSAMPLING * size_px, _OVERSAMPLING * size_px), np.uint8)
    for each_px in np.unique(widths_px):
        lines = list(np.rint((edges[widths_px == each_px] + 0.5) * _OVERSAMPLING - 0.5).astype(np.int32))
        for canvas, drawn_px in zip(drawn, (each_px, each_px + 2 * LABEL_RIM_PX), strict=True):
            cv2.polylines(canvas, lines, False, 255, max(2, round(drawn_px * _OVERSAMPLING) - 1))
    coverage, label = (cv2.resize(each, (size_px, size_px), interpolation=cv2.INTER_AREA) for each in drawn)
    return coverage / np.float32(255), cv2.threshold(label, 127, 255, cv2.THRESH_BINARY)[1], width_px


def _made_ragged(rng: np.random.Generator, edges: Points, size_px: int, cell_px: float) -> Points:
    """All points move by one rough field, so that edges which met still meet."""
    roughness = rng.uniform(0.04, 0.16)
    columns, rows = np.clip(edges.astype(int), 0, size_px - 1).transpose(2, 0, 1)
    for span_px in (cell_px / 1.5, cell_px / 4, max(2.5, cell_px / 12)):
        shifts = [mottle(rng, (size_px, size_px), span_px)[rows, columns] for _ in range(2)]
        edges = edges + roughness * span_px * np.stack(shifts, axis=2)
    return edges


def _parallel_cracks(rng: np.random.Generator, size_px: int) -> tuple[Floats, Mask, float]:
    angle = rng.uniform(0, np.pi) if rng.random() < 0.5 else rng.integers(2) * np.pi / 2 + rng.normal(0, 0.04)
    along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    spacing_px = np.exp(rng.uniform(*np.log(_SPACING_PX)))
    width_px = np.exp(rng.uniform(np.log(0.7), np.log(min(6, spacing_px / 8))))
    count = min(int(rng.integers(2, 7)), int(size_px / spacing_px) + 1)
    middle = rng.uniform(0.35, 0.65, 2) * size_px
    coverage, label = np.zeros((size_px, size_px), np.float32), np.zeros((size_px, size_px), np.uint8)
    for place in np.arange(count) - (count - 1) / 2 + rng.normal(0, 0.08, count):
        centre = middle + across * place * spacing_px
        ends = tuple(centre - along * size_px), tuple(centre + along * size_px)
        stroke = straight_stroke(rng, *ends, width_px * np.exp(rng.normal(0, 0.2)))
        own_coverage, own_label = cover(label.shape, stroke)
        coverage, label = np.maximum(coverage, own_coverage), label | own_label
    return coverage, label, width_px
