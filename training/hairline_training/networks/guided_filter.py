"""The guided filter of He, Sun and Tang, with which the hierarchical CNN paper refines its mask."""

from torch import Tensor, nn
from torch.nn import functional


class GuidedFilter(nn.Module):
    """Binarises the fused probability at `cut`, and gives it the edges of the first side output."""

    def __init__(self, cut: float, radius_px: int, epsilon: float) -> None:
        super().__init__()
        self.cut, self.radius_px, self.epsilon = cut, radius_px, epsilon

    def forward(self, probabilities: Tensor) -> Tensor:
        mask, guide = (probabilities[:, :1] > self.cut).float(), probabilities[:, 1:2]
        mean_mask, mean_guide = self._mean(mask), self._mean(guide)
        covariance = self._mean(guide * mask) - mean_guide * mean_mask
        slope = covariance / (self._mean(guide * guide) - mean_guide * mean_guide + self.epsilon)
        return (self._mean(slope) * guide + self._mean(mean_mask - slope * mean_guide)).clamp(0, 1)

    def _mean(self, picture: Tensor) -> Tensor:
        side, radius = 2 * self.radius_px + 1, self.radius_px
        along_rows = functional.avg_pool2d(picture, (1, side), 1, (0, radius), count_include_pad=False)
        return functional.avg_pool2d(along_rows, (side, 1), 1, (radius, 0), count_include_pad=False)
