"""What the shipped default must find and must not: on rendered cracks, and on real photos where those are at hand."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from hairline.change.pair import compare
from hairline.detection.model import load_model
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.added_cracks import straight_stroke
from hairline_training.data.folders import find_labelled
from hairline_training.data.rendering import cover, painted
from hairline_training.evaluation.scoring import score
from tests.walls import jagged, share_found, wall

pytestmark = pytest.mark.slow

SHARED = Path(__file__).parents[2] / "shared"
with_real_photos = pytest.mark.skipif(not SHARED.is_dir(), reason="the public photos are not beside the checkout")


def test_the_default_learnt_from_nothing_that_forbids_commercial_use_and_research_says_that_it_did(model):
    assert not model.description.non_commercial
    assert not {"deepcrack", "cfd", "spalls", "conglomerate"} & set(model.description.data)
    research = load_model("research").description
    assert research.non_commercial and {"deepcrack", *model.description.data} <= set(research.data)


def test_straight_cracks_side_by_side_are_all_counted(model, rng):
    strokes = [straight_stroke(rng, (20, y), (1380, y + 20), 2.5) for y in range(150, 900, 200)]
    inspection = inspect(Photo("", wall(strokes, (1400, 1000))[0]), model)
    assert [share_found(stroke, inspection.mask) > 0.9 for stroke in strokes] == [True] * 4


def test_a_fine_mesh_is_counted(model, rng):
    corners = np.mgrid[30:800:45, 30:600:45].transpose(1, 2, 0) + rng.normal(0, 7, (18, 13, 2))
    sides = [*zip(corners[:-1].reshape(-1, 2), corners[1:].reshape(-1, 2), strict=True)]
    sides += list(zip(corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2), strict=True))[::2]
    strokes = [jagged(tuple(start), tuple(end), 1.5, seed) for seed, (start, end) in enumerate(sides)]
    mask = inspect(Photo("", wall(strokes, (850, 650))[0]), model).mask
    assert np.mean([share_found(stroke, mask) for stroke in strokes]) > 0.9


@pytest.mark.parametrize("fill", [(235, 233, 226), (120, 60, 25)], ids=["lime", "rust"])
def test_a_crack_that_is_filled_is_counted(model, fill):
    crack, sound = jagged((30, 150), (770, 420), 4), cv2.convertScaleAbs(wall([], (800, 600))[0], alpha=0.85)
    filling = cv2.GaussianBlur(cover(sound.shape, crack)[0], (0, 0), 0.7)
    assert share_found(crack, inspect(Photo("", painted(sound, np.array(fill), filling)), model).mask) > 0.9


@with_real_photos
def test_on_whole_site_photos_the_widest_counted_crack_is_a_crack(model):
    scores = score(model, find_labelled([SHARED / "data/cracksight"], "val")).scores()
    assert (scores["widest_on_label"], scores["line_f1"] > 0.8, scores["counted_off_label"] < 0.35) == (1, True, True)


@with_real_photos
def test_steelwork_and_graffiti_are_seldom_counted(model):
    photos = find_labelled([SHARED / "data/bridges", SHARED / "data/streets"], "val")
    assert score(model, photos).scores()["false_alarms"] < 0.12


@with_real_photos
@pytest.mark.parametrize(("number", "most_px"), [(630, 4), (636, 6), (639, 6.5), (644, 7), (652, 6)])
def test_a_real_cracks_greatest_width_is_not_that_of_its_pore_chip_or_stain(model, number, most_px):
    (path,) = SHARED.glob(f"data/cracksight/*/images/*{number}.jpg")
    assert 2 < findings_of(inspect(read_photo(path), model), UNSCALED).widest.size.max_width < most_px


@with_real_photos
def test_a_real_slab_from_another_viewpoint_has_not_grown(model):
    first, later = (inspect(read_photo(path), model) for path in sorted(SHARED.glob("data/field/slab*")))
    # The slab has shrunk away from its frame, which stands higher.
    assert {compare(first, later).obstacle, compare(later, first).obstacle} <= {None, "parallax", "missed"}
    assert not compare(first, later).grown + compare(later, first).grown


@with_real_photos
def test_a_real_crack_that_opens_in_a_laboratory_is_active_by_its_faces(model):
    frames = (read_photo(SHARED / f"data/fractures/3_T_1/{frame:04}.jpg") for frame in (68, 72))
    crack = compare(*(inspect(frame, model) for frame in frames)).comparison.grown[0]
    assert 6 < crack.opening.px < 10
