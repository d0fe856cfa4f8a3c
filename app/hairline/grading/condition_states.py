"""How much of an element is in each of AASHTO's condition states. docs/quantities.md has the rules and sources."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Literal

import cv2
import numpy as np

from hairline.core.arrays import Floats, Points
from hairline.core.typed import MM_PER_UNIT
from hairline.geometry.regions import Outlines, as_outline
from hairline.grading.findings import AreaFinding, Findings
from hairline.grading.quantities import band_at_each_point
from hairline.measurement.patterns import Axis

Measure = Literal["ft2", "ft", "each"]

_FOOT, _INCH = MM_PER_UNIT["ft"], MM_PER_UNIT["in"]
_HEAVY_MESH_MM, _MODERATE_MESH_MM = _FOOT, 3 * _FOOT
_DEEP_SPALL_MM, _LARGE_SPALL_MM = _INCH, 6 * _INCH
# State 3 needs section loss or build-up, which a photo does not measure.
_AT_LEAST_FAIR = ("hollow", "exposed rebar", "efflorescence")
_SAMPLES_A_SIDE, _COARSEST_SAMPLE_FT = 16, 0.5


class State(IntEnum):
    """Where several meet, the higher holds. State 4 is the engineer's alone."""

    GOOD, NOT_RATED, FAIR, POOR = range(4)


# By a band between the scheme's two limits, and then for what cannot be placed in one.
_OF_A_BAND = np.array([State.GOOD, State.FAIR, State.POOR, State.NOT_RATED, State.NOT_RATED])


def quantities_by_state(findings: Findings, measure: Measure, axis: Axis | None) -> Floats:
    """For each `State`, the square feet of a photo or surface with a scale, or else the feet along its axis."""
    frame, states = _Frame(findings, axis), dict[tuple[int, ...], int]()
    for state, points_ft, size_ft2 in sorted(_defects(findings, frame), key=lambda each: each[0]):
        is_along = measure == "ft"
        squares, counts = np.unique(np.floor(points_ft[:, : 2 - is_along]).astype(int), axis=0, return_counts=True)
        # A small defect that lies on a corner of the grid is still one foot.
        count = max(1, math.ceil(np.ptp(points_ft[:, 0]) if is_along else size_ft2))
        states |= dict.fromkeys(map(tuple, squares[np.argsort(-counts)[:count]].tolist()), state)
    quantities = np.bincount(np.fromiter(states.values(), int), minlength=len(State)).astype(float)
    seen = 0.0
    if findings.area_m2:
        seen = (
            np.ptp(frame.feet(findings.result.region)[:, 0]) if measure == "ft" else findings.area_m2 * 1e6 / _FOOT**2
        )
    quantities[State.NOT_RATED if findings.is_too_coarse else State.GOOD] += max(0, seen - quantities.sum())
    return quantities


def state_of_area(finding: AreaFinding) -> State:
    area = finding.area
    if area.is_suspected:
        return State.NOT_RATED
    if area.kind.key == "spalling":
        is_poor = finding.size.length > _LARGE_SPALL_MM or (area.depth_mm or 0) > _DEEP_SPALL_MM
        return State.POOR if is_poor else State.FAIR
    return State.FAIR if area.kind.key in _AT_LEAST_FAIR else State.NOT_RATED


class _Frame:
    """Feet along the element's axis and across it, from the photo's corner."""

    def __init__(self, findings: Findings, axis: Axis | None) -> None:
        assert findings.result.scale
        self._scale = findings.result.scale
        origin = np.array(self._scale.origin)
        start, end = self._scale.place(np.array([origin, np.add(origin, (0, 1) if axis == "vertical" else (1, 0))]))
        x, y = (end - start) / np.hypot(*(end - start))
        self._turn = np.array([(x, -y), (y, x)]) / _FOOT
        self._corner = (self._scale.place(findings.result.region) @ self._turn).min(axis=0)

    def feet(self, points: Points) -> Points:
        return self._scale.place(points) @ self._turn - self._corner

    def filling(self, outlines: Outlines) -> Points:
        """Evenly spread points within these outlines."""
        rings = [self.feet(each[:, 0].astype(float)) for each in outlines]
        low, extent = np.concatenate(rings).min(axis=0), np.ptp(np.concatenate(rings), axis=0)
        step_ft = np.clip(extent.max() / _SAMPLES_A_SIDE, 1e-6, _COARSEST_SAMPLE_FT)
        grid = np.zeros((extent[::-1] / step_ft + 2).astype(int), np.uint8)
        cv2.fillPoly(grid, [as_outline((ring - low) / step_ft) for ring in rings], 1)
        return np.argwhere(grid)[:, ::-1] * step_ft + low


def _defects(findings: Findings, frame: _Frame) -> Iterator[tuple[State, Points, float]]:
    """What is not good: its state, its points, and its square feet. A foot of crack counts as one."""
    for finding in findings.cracks + findings.suspected:
        states = _OF_A_BAND[band_at_each_point(finding, findings.scheme.limits)]
        if finding.is_suspected:
            states[states != State.GOOD] = State.NOT_RATED
        points_ft, steps_ft = frame.feet(finding.crack.points), np.concatenate(finding.size.steps) / _FOOT
        for state in set(states.tolist()) - {State.GOOD}:
            yield State(state), points_ft[states == state], steps_ft[states == state].sum()
    for mesh in findings.patterns.values():
        if mesh.cells and mesh.spacing and mesh.spacing <= _MODERATE_MESH_MM:
            state = State.POOR if mesh.spacing < _HEAVY_MESH_MM else State.FAIR
            yield state, frame.filling(mesh.cells), mesh.mesh_area / _FOOT**2
    for each in (each for each in findings.areas if not each.is_too_far):
        yield state_of_area(each), frame.filling(each.area.outlines), each.size.area / _FOOT**2


def as_one(quantities: Sequence[float]) -> Floats:
    """An element that is counted by the piece is in its worst state."""
    return np.eye(len(State))[max(np.flatnonzero(quantities), default=State.NOT_RATED)]
