"""Takes out the joints between slabs and panels too large for the model to see as a pattern."""

import cv2
import numpy as np

from app.arrays import Mask

# No fracture keeps this close to a line for so long: pixels, plus a share of the photo's diagonal.
_RULED_WITHIN_PX = 2.0
_LONG = (110, 0.03)
# One or two such lines may be cracks along a joint, and stay.
_FEWEST_LINES = 3
_APART_PX = 45
_RULED_SHARE = 0.6
_STUB_PX = 40
_ERASER_PX = 15


def erase_joints(mask: Mask) -> None:
    """In place. A crack that runs into a joint keeps its own course."""
    long_px = _LONG[0] + _LONG[1] * np.hypot(*mask.shape)
    edges = []
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if max(cv2.boundingRect(outline)[2:]) > _STUB_PX:
            corners = cv2.approxPolyDP(outline, _RULED_WITHIN_PX, closed=True)[:, 0] @ (1, 1j)
            own = np.column_stack([corners, np.roll(corners, 1)])
            lengths = np.abs(own[:, 1] - own[:, 0])
            if lengths[lengths > _STUB_PX].sum() > _RULED_SHARE * lengths.sum():
                edges.append(own[lengths > _STUB_PX])
    ruled = np.concatenate([np.empty((0, 2)), *edges])
    long = np.flatnonzero(np.abs(ruled[:, 1] - ruled[:, 0]) > long_px)
    # A shorter edge goes too if it lies on the line of a long one.
    nearest_px, lines = np.full(len(ruled), np.inf), 0
    for index in long:
        start, end = ruled[index]
        lines += nearest_px[index] > _APART_PX
        aside_px = np.abs(((ruled - start) / (end - start)).imag).max(axis=1) * abs(end - start)
        nearest_px = np.minimum(nearest_px, aside_px)
    on_a_line = nearest_px < _ERASER_PX / 2
    if lines < _FEWEST_LINES:
        return
    joints = np.stack([ruled[on_a_line].real, ruled[on_a_line].imag], axis=2).astype(np.int32)
    cv2.polylines(mask, list(joints), False, 0, _ERASER_PX)
