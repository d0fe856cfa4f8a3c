"""What training is shown must carry the right label."""

import cv2
import numpy as np
import pytest

from hairline_training.data.added_cracks import add_crack, transplant
from hairline_training.data.look_alikes import add_look_alike
from hairline_training.data.masonry import lay_masonry
from hairline_training.data.scenes import concrete
from tests.walls import jagged, wall


@pytest.fixture
def sound(rng):
    return concrete(rng, 192, 192)


def test_masonry_is_labelled_only_where_a_joint_has_opened(rng, sound):
    for _ in range(12):
        assert not lay_masonry(rng, sound, 50, cracked=False)[1].any()
        pixels, label = lay_masonry(rng, sound, 50, cracked=True)
        assert 0.002 < (label > 0).mean() < 0.2
        assert np.percentile(pixels[label > 0], 25) < np.median(pixels)


def test_a_rendered_crack_darkens_its_label_and_nothing_far_from_it(rng, sound):
    for _ in range(20):
        pixels, label = add_crack(rng, sound)
        assert pixels[label > 0].mean() < 0.97 * sound[label > 0].mean()
        far = cv2.dilate(label, np.ones((9, 9))) == 0
        assert np.array_equal(pixels[far], sound[far])


def test_a_transplanted_crack_keeps_its_depth_and_one_too_faint_to_show_is_not_labelled(rng, sound):
    crack, dark = jagged((5, 60), (185, 130), 3), sound // 2
    donor, label = wall([crack], (192, 192))
    pixels, moved = transplant(rng, donor, label, dark)
    assert np.array_equal(moved, label)
    assert pixels[label > 0].mean() / dark.mean() == pytest.approx(donor[label > 0].mean() / donor.mean(), abs=0.12)
    assert not transplant(rng, *wall([crack], (192, 192), depth=0.05), dark)[1].any()


def test_no_look_alike_covers_a_labelled_crack(rng):
    pixels, label = wall([jagged((5, 60), (185, 130), 3)], (192, 192))
    drawn = [add_look_alike(rng, pixels, label) for _ in range(60)]
    assert all(np.array_equal(each[label > 0], pixels[label > 0]) for each in drawn)
    assert np.mean([not np.array_equal(each, pixels) for each in drawn]) > 0.9
