"""How far a step in the surface seems to shift between two viewpoints."""

from dataclasses import dataclass

import cv2
import numpy as np

from hairline.core.arrays import Floats, Points
from hairline.imaging.photo import PhotoInfo

# Of a photo's diagonal, for one whose tags do not tell: a lens of 30 mm on full frame.
_USUAL_FOCAL_LENGTH = 0.7


@dataclass(frozen=True, eq=False)
class Parallax:
    """The camera's move between the photos, over its distance from the surface, in the current camera's axes."""

    move: Floats
    camera: Floats

    @classmethod
    def of(cls, homography: Floats, past: PhotoInfo, current: PhotoInfo) -> "Parallax":
        camera = camera_matrix(current)
        calibrated = np.linalg.inv(camera) @ homography @ camera_matrix(past)
        _, _, moves, normals = cv2.decomposeHomographyMat(calibrated, np.eye(3))
        # Two moves explain any homography. An inspector faces the wall, so that of the more frontal plane is taken.
        move = moves[int(np.argmax(np.nan_to_num(np.array(normals)[:, 2])))]
        return cls(np.nan_to_num(move.ravel()), camera)

    @property
    def diagonal_px(self) -> float:
        return float(2 * np.hypot(*self.camera[:2, 2]))

    def shift_at(self, point: Points) -> Points:
        """Along the epipolar line, of what stands out from the surface by the width of one pixel."""
        ray = np.linalg.solve(self.camera, [*point, 1])
        return self.move[:2] - self.move[2] * ray[:2]


def camera_matrix(photo: PhotoInfo) -> Floats:
    focal_px = photo.camera.focal_length_px or _USUAL_FOCAL_LENGTH * np.hypot(photo.width_px, photo.height_px)
    return np.array([[focal_px, 0, photo.width_px / 2], [0, focal_px, photo.height_px / 2], [0, 0, 1]])
