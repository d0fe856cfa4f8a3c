import shutil

import cv2
import numpy as np
import onnx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hairline.detection.model import load_model, shipped_models
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from hairline_training import fit
from hairline_training.cli import main
from hairline_training.data.folders import find_labelled
from hairline_training.data.whole_photos import WholePhotoBatches, inner_rectangle, jittered, rotated
from hairline_training.optimisers import learning_rate_factor
from hairline_training.probe import Probe
from hairline_training.recipe import RECIPES, read_recipe
from tests.walls import jagged, save, share_found, wall

pytestmark = pytest.mark.slow


def shrunk(name):
    """A shipped recipe with few channels and small batches."""
    recipe = read_recipe(name)
    parts = {key: getattr(recipe, key) for key in ("generator", "discriminator", "painter", "teacher")}
    changes = {
        key: part.model_copy(update={"channels": (4,) * len(part.channels)}) for key, part in parts.items() if part
    }
    changes["schedule"] = recipe.schedule.model_copy(update={"batch": min(2, recipe.schedule.batch)})
    return recipe.model_copy(update=changes)


def trained(monkeypatch, name, data, out, *options, recipe=shrunk):
    monkeypatch.setattr(fit, "read_recipe", recipe)
    assert main(["fit", name, "--data", str(data), "--out", str(out), *options]) == 0
    return load_model(str(out / "model.onnx"))


@pytest.mark.parametrize("name", ["pix2pix", "pix2pix-paper", "segnet", "residual-unet-paper", "default-distilled"])
def test_a_recipe_trains_and_its_model_inspects_a_photo_of_any_size(monkeypatch, name, data, tmp_path):
    model = trained(monkeypatch, name, data / "walls/train", tmp_path, "--steps", "2")
    photo = read_photo(save(tmp_path / "odd.png", wall([], (333, 701))[0]))
    assert (model.description.recipe, model.description.steps) == (name, 2)
    assert inspect(photo, model).mask.shape == (701, 333)


def test_the_framework_needs_no_mask_and_its_filter_is_in_the_graph(monkeypatch, data, tmp_path):
    shutil.copytree(data / "walls/train/images", tmp_path / "photos/images")
    model = trained(monkeypatch, "framework-paper", tmp_path / "photos", tmp_path, "--steps", "2")
    assert (model.description.data, model.description.non_commercial) == (["photos"], False)
    assert load_model(str(tmp_path / "labeller/model.onnx")).description.recipe == "cyclegan-paper"
    for file, is_filtered in (("model.onnx", True), ("unfiltered.onnx", False)):
        assert any(node.op_type == "AveragePool" for node in onnx.load(tmp_path / file).graph.node) == is_filtered


def test_the_cyclegan_learns_cracks_with_no_label(monkeypatch, data, tmp_path):
    def small(name):
        recipe = read_recipe(name)
        crops = recipe.crops.model_copy(update={"size_px": 64, "grit": 0})
        return recipe.model_copy(
            update={"crops": crops, "detection": recipe.detection.model_copy(update={"int8": False})}
        )

    shutil.copytree(data / "walls/train/images", tmp_path / "photos/images")
    save(tmp_path / "sound-walls/images/a.png", wall([], (256, 192))[0])
    model = trained(monkeypatch, "cyclegan-alone", tmp_path, tmp_path / "run", "--steps", "250", recipe=small)
    crack = jagged((10, 60), (390, 250), 4)
    pixels, label = wall([crack], (400, 320))
    mask = inspect(read_photo(save(tmp_path / "a.png", pixels)), model).mask
    assert share_found(crack, mask) > 0.9
    # After so few steps the mask is broad, by how much depends on the processor.
    assert np.mean(mask[cv2.dilate(label, np.ones((21, 21))) == 0] > 0) < 0.02


def test_a_run_stops_early_and_keeps_its_best_weights(monkeypatch, data, tmp_path):
    def impatient(name):
        recipe = shrunk(name)
        changes = {"checkpoint_every": 1, "patience": 2, "stop_after": 3}
        return recipe.model_copy(update={"schedule": recipe.schedule.model_copy(update=changes)})

    on_val = iter([0.9, 0.5, 0.6, 0.7, 0.8])
    monkeypatch.setattr(Probe, "loss", lambda *_: next(on_val))
    assert trained(monkeypatch, "residual-unet", data, tmp_path, recipe=impatient).description.steps == 2
    state = torch.load(tmp_path / "checkpoint.pt")
    assert state["progress"]["step"] == 5
    kept = torch.load(tmp_path / "weights.pt")["tensors"]["head.bias"]
    assert kept == state["progress"]["best"]["head.bias"] != state["generator"]["head.bias"]


def test_the_cyclic_rate_peaks_every_five_epochs_a_fifth_lower():
    schedule = read_recipe("residual-unet-paper").schedule.in_steps(400)
    assert schedule.length == 40 * 100
    assert [learning_rate_factor(schedule, step) for step in (0, 250, 499, 750, 1250)] == pytest.approx(
        [0, 1, 0, 0.8, 0.64], abs=0.003
    )


def test_the_papers_other_rates():
    falling, flat = (read_recipe(name).schedule.in_steps(100) for name in ("pix2pix-paper", "hierarchical-paper"))
    assert (falling.length, falling.checkpoint_every) == (200 * 100, 5 * 100)
    assert [learning_rate_factor(falling, step) for step in (0, 10000, 19999)] == pytest.approx(
        [1, 0.55, 0.1], abs=0.001
    )
    assert {learning_rate_factor(flat, step) for step in (0, flat.length - 1)} == {1}


def test_an_epoch_shows_each_photo_once_over_all_processes(tmp_path):
    for grey in range(4):
        save(tmp_path / f"images/{grey}.png", np.full((30, 40, 3), grey, np.uint8))
        save(tmp_path / f"masks/{grey}.png", np.zeros((30, 40), np.uint8))
    shares = [
        WholePhotoBatches(read_recipe("pix2pix-paper"), find_labelled([tmp_path], "train"), rank, 2) for rank in (0, 1)
    ]
    assert sorted(share[step][0].max() for share in shares for step in (2, 3)) == [0, 1, 2, 3]


@pytest.mark.parametrize("vary", [jittered, rotated])
def test_the_papers_augmentations_keep_the_label_on_its_crack(vary):
    pixels, mask = wall([jagged((10, 40), (530, 350), 6)], (544, 384))
    for seed in range(12):
        photo, label = vary(np.random.default_rng(seed), pixels, mask, 256)
        assert photo.shape == (256, 256, 3)
        assert photo[label > 0].mean() < 0.7 * photo[label == 0].mean()


@given(st.integers(20, 2000), st.integers(20, 2000), st.integers(0, 11))
def test_the_inner_rectangle_touches_the_turned_photo_and_never_leaves_it(width, height, turn):
    across, down = inner_rectangle(width, height, 30 * turn)
    corners = np.array([across + 1j * down, across - 1j * down]) * np.exp(1j * np.radians(30 * turn))
    assert max(np.abs(corners.real).max() / width, np.abs(corners.imag).max() / height) == pytest.approx(1)


def test_pair_images_are_written_inverted_and_read_back(data, tmp_path, capsys):
    command = ["pairs", "--data", str(data), "--out", str(tmp_path)]
    assert main(command) == 0
    pair = cv2.imread(str(tmp_path / "walls/val/pairs/4.png"))
    assert (pair.shape, np.median(pair[:, 256:])) == ((256, 512, 3), 255)
    (photo,) = find_labelled([tmp_path], "val")
    pixels, label = photo.read()
    assert np.array_equal(pixels, pair[:, :256, ::-1]) and np.array_equal(label, 255 - pair[:, 256:, 0])
    assert pixels[label > 0].mean() < 0.8 * pixels.mean()
    assert main(command) == 2
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["pix2pix", "hierarchical", "cyclegan"])
def test_a_shipped_model_has_its_recipe_and_finds_a_crack(name, tmp_path):
    model, crack = load_model(name), jagged((20, 100), (880, 520), 3)
    assert name in shipped_models() and (RECIPES / f"{model.description.recipe}.toml").stem == name
    assert model.description.non_commercial == (name != "cyclegan")
    mask = inspect(read_photo(save(tmp_path / "a.png", wall([crack], (900, 640))[0])), model).mask
    assert share_found(crack, mask) > 0.95
    assert np.mean(mask > 0) < 0.015
