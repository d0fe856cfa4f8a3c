"""Chooses a model's threshold, and calibrates its confidence, on photos that it did not train on."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from hairline.core.arrays import Floats
from hairline.detection.confidence import Calibration
from hairline.detection.mask import find_mask
from hairline.detection.model import Model
from hairline_training.data.folders import LabelledPhoto
from hairline_training.evaluation.scores import Tally, tally
from hairline_training.evaluation.scoring import answers

_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)
# The precision of a Gaussian prior on each weight. With few cracks to go by, the weights stay near the model's own.
_PRIOR_PRECISION = 1.0


def best_threshold(model: Model, photos: Sequence[LabelledPhoto], chosen_by: str) -> float:
    """By that score, averaged over the folders that have cracks. A tie goes to the nearest to the model's own."""
    thresholds = sorted(_THRESHOLDS, key=lambda each: abs(each - model.description.threshold))
    tallies: dict[float, dict[str, Tally]] = {threshold: defaultdict(Tally) for threshold in thresholds}
    for answer in answers(model, photos):
        for threshold, folders in tallies.items():
            found = find_mask(answer.probability, threshold, model.description.mask) & ~answer.truth.unknown
            folders[answer.labelled.folder_name] += tally(found, answer.truth.label)

    def merit(threshold: float) -> float:
        scores = (each.scores()[chosen_by] for each in tallies[threshold].values())
        return sum(each for each in scores if each is not None)

    return max(thresholds, key=merit)


def calibrated_weights(model: Model, photos: Sequence[LabelledPhoto]) -> tuple[float, ...]:
    """The weights by which a crack's confidence best foretells whether it lies on a label."""
    evidence, outcomes, folders = [], [], []
    for answer in answers(model, photos):
        inspection = answer.inspected(model.description)
        for crack in inspection.cracks + inspection.suspected:
            if (is_crack := answer.truth.is_crack(crack)) is not None:
                evidence.append(inspection.detection.evidence_for(crack))
                outcomes.append(is_crack)
                folders.append(answer.labelled.folder_name)
    prior = model.description.calibration
    if not evidence:
        return prior.weights
    # A set with many cracks counts for more, but not in proportion.
    sizes = Counter(folders)
    importance = np.array([sizes[folder] ** -0.5 for folder in folders])
    return logistic_fit(np.array(evidence), np.array(outcomes), importance / importance.mean(), prior)


def logistic_fit(evidence: Floats, outcomes: Floats, importance: Floats, prior: Calibration) -> tuple[float, ...]:
    """More probability or more length never makes a crack less sure."""
    signs = np.where(outcomes, 1, -1)

    def cost(weights: Floats) -> float:
        misfit = -importance @ log_expit(signs * (evidence @ weights))
        return misfit + _PRIOR_PRECISION / 2 * ((weights - prior.weights) ** 2).sum()

    bounds = [(None, None), *[(0, None)] * (len(prior.weights) - 1)]
    return tuple(minimize(cost, prior.weights, bounds=bounds).x.round(4).tolist())
