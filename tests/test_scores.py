import numpy as np
import pytest

from hairline.detection.confidence import Calibration
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline_training.calibration import logistic_fit
from hairline_training.evaluation.crack_scores import CrackTally, Truth
from hairline_training.evaluation.curves import Curve
from hairline_training.evaluation.scores import tally
from hairline_training.evaluation.scoring import Group, Scored
from tests.walls import jagged, wall


def bar(rows, columns):
    mask = np.zeros((256, 256), np.uint8)
    mask[slice(*rows), slice(*columns)] = 255
    return mask


EMPTY = bar((0, 0), (0, 0))


def test_pixel_scores_match_a_case_worked_by_hand():
    # 64 px found of a label of 128, and 32 px found beside it.
    scores = tally(bar((10, 13), (0, 32)), bar((10, 12), (0, 64))).scores()
    rest = 256**2 - 160
    assert scores["pixel_precision"] == pytest.approx(2 / 3)
    assert scores["pixel_recall"] == 0.5
    assert scores["pixel_f1"] == pytest.approx(4 / 7)
    assert scores["miou"] == pytest.approx((64 / 160 + rest / (rest + 96)) / 2)
    assert scores["global_accuracy"] == pytest.approx(1 - 96 / 256**2)
    assert scores["class_accuracy"] == pytest.approx((0.5 + rest / (rest + 32)) / 2)
    assert scores["csi"] == pytest.approx((62 + 2 / 3 + 0) / 64)
    assert scores["empty_mask_csi"] == 62 / 64


@pytest.mark.parametrize(("row", "f1"), [(104, 1), (105, 0)])
def test_line_f1_allows_four_pixels_and_no_more(row, f1):
    assert tally(bar((row, row + 1), (20, 220)), bar((100, 101), (20, 220))).scores()["line_f1"] == f1


def test_line_f1_ignores_the_width_of_the_brush():
    assert tally(bar((100, 102), (20, 220)), bar((95, 107), (20, 220))).scores()["line_f1"] == 1


def test_scores_are_pooled_over_photos_and_not_averaged():
    long, short = bar((100, 101), (0, 150)), bar((100, 101), (0, 50))
    scores = (tally(long, long) + tally(EMPTY, short) + tally(short, EMPTY) + tally(EMPTY, EMPTY)).scores()
    assert (scores["line_precision"], scores["line_recall"]) == (0.75, 0.75)


def test_whole_cracks_are_scored_against_the_label_and_not_where_it_is_unknown():
    fine, wide, beyond = (jagged((20, y), (500, y + 20), width_px) for y, width_px in ((80, 2), (240, 8), (420, 3)))
    pixels, mask = wall([fine, wide, beyond])
    inspection, empty = inspect(Photo("", pixels), mask), np.zeros_like(mask)
    unknown = empty.copy()
    unknown[340:] = 255
    wrong = CrackTally.of(inspection, Truth(wall([fine])[1], unknown))
    right = CrackTally.of(inspection, Truth(wall([wide])[1], unknown))
    assert (wrong + right + right).scores() == pytest.approx(
        {
            "false_alarms": None,
            "widest_on_label": 2 / 3,
            "counted_cracks": 6,
            "counted_off_label": 0.5,
            "suspected_per_photo": 0,
            "line_recall_with_suspected": 1,
        }
    )
    sound = (CrackTally.of(inspection, Truth(empty, each)) for each in (unknown, ~empty))
    assert sum(sound, CrackTally()).scores()["false_alarms"] == 0.5


def test_a_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(3)
    evidence, true_weights = np.column_stack([np.ones(20_000), rng.normal(size=(20_000, 2))]), (-1, 2, 0.7)
    outcomes = rng.random(20_000) < 1 / (1 + np.exp(-evidence @ true_weights))
    assert logistic_fit(evidence, outcomes, np.ones(20_000), Calibration()) == pytest.approx(true_weights, abs=0.1)


def test_the_confusion_matrix_and_its_rates():
    counts = tally(bar((10, 13), (0, 32)), bar((10, 12), (0, 64)))
    rest, scores = 256**2 - 160, counts.scores()
    assert counts.confusion == [[64, 64], [32, rest]]
    expected = {"tpr": 1 / 2, "tnr": rest / (rest + 32), "ppv": 2 / 3, "npv": rest / (rest + 64)}
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-9)


def test_each_csi_block_is_in_its_place():
    blocks = tally(bar((10, 13), (0, 32)) | bar((250, 251), (70, 80)), bar((10, 12), (0, 64))).csi_blocks
    expected = np.ones((8, 8))
    expected[0, :2], expected[7, 2] = (2 / 3, 0), 0
    assert blocks == pytest.approx(expected)


def test_a_crack_of_five_pixels_is_weak_and_one_of_six_significant():
    label = bar((0, 5), (0, 200)) | bar((100, 106), (0, 200))
    scores = tally(bar((0, 5), (0, 50)) | bar((100, 106), (0, 150)), label).scores()
    assert (scores["weak_recall"], scores["significant_recall"]) == (0.25, 0.75)


def test_the_precision_recall_curve_and_its_best_threshold():
    curve = Curve.of(np.array([[204, 204, 102, 102, 51, 0]], np.uint8), np.array([[255, 0, 255, 255, 0, 0]], np.uint8))
    at = {
        round(255 * threshold): (precision, recall)
        for threshold, precision, recall in zip(*curve.points(), strict=True)
    }
    assert [at[level] for level in (1, 51, 52, 103, 204)] == [
        (3 / 5, 1),
        (3 / 5, 1),
        (3 / 4, 1),
        (1 / 2, 1 / 3),
        (1 / 2, 1 / 3),
    ]
    assert max(at) == 204
    assert curve.best() == pytest.approx(
        {"best_threshold": 52 / 255, "best_pixel_f1": 6 / 7, "best_miou": (3 / 4 + 2 / 3) / 2}
    )


def test_the_running_mean_of_csi():
    counts = [tally(EMPTY, EMPTY), tally(bar((0, 128), (0, 256)), EMPTY), tally(bar((0, 256), (0, 256)), EMPTY)]
    assert Group([Scored(None, each, CrackTally(), Curve(), 0) for each in counts]).running_csi() == [1, 0.75, 0.5]
