"""Of the stretches that only the current photo shows: which are growth, and which may be."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Pixels, Points
from app.comparison.growth import Run, long_enough, touching
from app.comparison.writing import has_company, is_in_a_tangle, is_writing
from app.measurement.crack import Crack

_AT_A_TIP_PX = 14
_HOOK_PX = 120


def judge(
    runs: Sequence[Run], crack: Crack, pixels: Pixels, past_tips: Points, coarseness: float
) -> tuple[list[Run], list[Run]]:
    """The new runs, and the doubtful ones. Where a crack goes on past its old tip, nothing is dismissed in silence."""
    width_px = max(float(np.median(branch.widths_px)) for branch in crack.branches)
    reach_px, tips = _AT_A_TIP_PX * coarseness + width_px, np.array(crack.tips).reshape(-1, 2)
    new, unsure = [], []
    for group in touching(runs, coarseness):
        ends = np.concatenate([run.points[[0, -1]] for run in group])
        goes_on = _meet(ends, past_tips, reach_px) and _meet(ends, tips, reach_px)
        is_written = is_writing(group, pixels, width_px)
        # Inspectors write the date at a tip, so writing nearby says nothing against what starts there.
        is_trusted = not is_written and (goes_on or not has_company(group))
        is_trusted = is_trusted and not is_in_a_tangle(group, runs, coarseness)
        # A short hook is more often a piece of a letter.
        if sum(run.length_px for run in group) < _HOOK_PX * coarseness or has_company(group):
            is_trusted &= _keeps_course(group)
        for run in group:
            if is_trusted and run.is_proven:
                new.append(run)
            elif (goes_on and run.is_absent) or (not is_written and (run.is_proven or run.is_suspect)):
                unsure.append(run)
    return long_enough(new, coarseness), long_enough(unsure, coarseness)


def _keeps_course(group: Sequence[Run]) -> bool:
    run = max(group, key=lambda each: each.length_px)
    return bool(np.linalg.norm(run.points[-1] - run.points[0]) > 0.7 * run.length_px)


def _meet(points: Points, others: Points, reach_px: float) -> bool:
    return bool((np.linalg.norm(points[:, None] - others, axis=2) < reach_px).any())
