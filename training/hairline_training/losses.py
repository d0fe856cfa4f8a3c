"""What generators and discriminators minimise."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hairline.core.arrays import Floats
from hairline.geometry.skeleton import thin
from hairline_training.recipe import Losses

_LEAST_TAUGHT = 0.3


def mask_terms(wanted: Losses, logits: Tensor, labels: Tensor, weights: Tensor) -> dict[str, Tensor]:
    """Each loss that has a weight, summed over the answer and its side outputs."""
    outputs = torch.split(logits.contiguous(), 1, dim=1)
    return {
        loss.__name__: torch.stack([loss(output, labels, weights) for output in outputs]).sum()
        for loss in (cross_entropy, balanced_cross_entropy, dice, l1, boundary, centre_line)
        if getattr(wanted, loss.__name__)
    }


def distillation(logits: Tensor, taught: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy with a teacher's probabilities, which also stand where the label is unknown."""
    return cross_entropy(logits[:, :1], taught[:, :1].detach().sigmoid(), weights.clamp(min=_LEAST_TAUGHT))


def total(wanted: Losses, terms: dict[str, Tensor]) -> Tensor:
    return torch.stack([getattr(wanted, name) * term for name, term in terms.items()]).sum()


def cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels, weights)


def balanced_cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """A batch's crack pixels weigh as much together as its others."""
    odds = (1 - labels).sum() / labels.sum().clamp(min=1)
    return cross_entropy(logits, labels, weights * torch.where(labels > 0, odds, 1))


def dice(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Pooled over the batch, so that crack-free crops count through their false pixels."""
    probabilities = logits.sigmoid()
    overlap = (probabilities * labels * weights).sum()
    return 1 - (2 * overlap + 1) / (((probabilities + labels) * weights).sum() + 1)


def l1(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Between the masks as pictures in [-1, 1]."""
    return 2 * ((logits.sigmoid() - labels).abs() * weights).mean()


def boundary(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Of Kervadec et al.: the probability, integrated over the signed distance from the label's edge."""
    distances = np.stack([_signed_distance(label[0]) for label in labels.cpu().numpy()])
    return (logits.sigmoid() * torch.from_numpy(distances[:, None]).to(logits.device) * weights).mean()


def centre_line(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """The skeleton recall loss of Kirchhoff et al.: the share of the labels' centre lines that is missed.

    It counts a crack by its length, as line F1 does, where the other losses count it by its area.
    """
    width = labels.shape[-1]
    # One tall picture of all the crops is thinned much faster than each by itself.
    stacked = (labels > 0.5).reshape(-1, width).to(torch.uint8).cpu().numpy()
    line = torch.from_numpy(thin(stacked).points @ (1, width)).to(logits.device)
    on_line = weights.flatten()[line]
    return 1 - ((logits.flatten()[line].sigmoid() * on_line).sum() + 1) / (on_line.sum() + 1)


def _signed_distance(label: Floats) -> Floats:
    """In pixels, and negative inside. A label with no edge gives 0."""
    inside = (label > 0).astype(np.uint8)
    if inside.all() or not inside.any():
        return np.zeros_like(label)
    outward, inward = (cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_5) for each in (1 - inside, inside))
    return outward - inward


def adversarial(verdicts: Tensor, *, real: bool) -> Tensor:
    return functional.binary_cross_entropy_with_logits(verdicts, torch.full_like(verdicts, float(real)))


def discriminator_loss(on_real: Tensor, on_made: Tensor) -> Tensor:
    return (adversarial(on_real, real=True) + adversarial(on_made, real=False)) / 2
