import csv
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
import torch

from hairline.detection.description import Description
from hairline.detection.model import load_model
from hairline_training.cli import main
from hairline_training.data.added_cracks import add_filled_crack, add_gaping_crack
from hairline_training.data.crack_patterns import add_crack_pattern
from hairline_training.data.crops import CropBatches
from hairline_training.data.folders import find_labelled
from hairline_training.data.labels import darkness, tighten
from hairline_training.data.look_alikes import add_handwriting
from hairline_training.export import BytesToBytes, as_model, as_onnx
from hairline_training.losses import distillation
from hairline_training.networks.choice import build_generator
from hairline_training.recipe import RECIPES, Crops, Source, read_recipe
from hairline_training.run_files import checkpoints_of
from hairline_training.weights import SHIPPED, read_start
from tests.walls import jagged, save, share_found, wall

pytestmark = pytest.mark.slow

SMALL = {"batch": "8", "size_px": "64", "checkpoint_every": "50", "mine_at": "[20]", "share_of_batch": "0.25"}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    text = (RECIPES / "default.toml").read_text()
    for key, value in SMALL.items():
        text = re.sub(rf"^{key} = .*", f"{key} = {value}", text, flags=re.MULTILINE)
    path = tmp_path_factory.mktemp("recipe") / "small.toml"
    path.write_text(text)
    return str(path)


@pytest.fixture(scope="module")
def run(tmp_path_factory, data, recipe):
    out = tmp_path_factory.mktemp("run")
    assert main(["fit", recipe, "--data", str(data), "--out", str(out), "--steps", "150"]) == 0
    return out


def test_a_short_run_learns_to_find_cracks(run, data, capsys):
    assert main(["evaluate", "--model", str(run / "model.onnx"), "--data", str(data / "walls/test"), "--json"]) == 0
    (model,) = json.loads(capsys.readouterr().out)["models"].values()
    assert model["folders"]["walls/test"]["line_f1"] > 0.8


def test_the_model_file_describes_itself_and_suits_phones(run):
    about = load_model(str(run / "model.onnx")).description
    assert (about.recipe, about.steps, about.data, about.non_commercial) == ("small", 150, ["walls"], False)
    file = onnx.load(run / "model.onnx")
    assert (file.opset_import[0].version, file.ir_version <= 13) == (17, True)


def test_the_export_agrees_with_pytorch(run, recipe):
    plan = read_recipe(recipe)
    generator = build_generator(plan.generator)
    generator.load_state_dict(torch.load(run / "checkpoint.pt")["generator"])
    pixels, _ = wall([jagged((10, 40), (310, 150), 3)], (320, 224))
    expected = BytesToBytes(generator)(torch.from_numpy(pixels)[None])[0].numpy().astype(int)
    shipped = load_model(str(run / "model.onnx"))
    assert expected.max() > 128
    assert (
        np.abs(as_model(as_onnx(generator, plan.detection), shipped.description).predict(pixels) - expected).max() <= 1
    )
    in_int8 = shipped.predict(pixels)
    assert np.abs(in_int8 - expected).sum() < 0.15 * expected.sum()


def test_a_killed_run_on_two_processes_resumes(data, recipe, tmp_path):
    command = [
        sys.executable,
        "-m",
        "hairline_training",
        "fit",
        recipe,
        "--data",
        data,
        "--out",
        tmp_path,
        "--devices",
        "2",
    ]
    with subprocess.Popen([*command, "--steps", "100000"], start_new_session=True, stderr=subprocess.DEVNULL) as first:
        while not (tmp_path / "checkpoint.pt").exists() and first.poll() is None:
            time.sleep(0.1)
        os.killpg(first.pid, signal.SIGKILL)
    step = torch.load(tmp_path / "checkpoint.pt")["progress"]["step"]
    second = subprocess.run([*command, "--steps", str(step + 15)], capture_output=True, text=True, check=True)
    assert f"Resuming at step {step}" in second.stdout
    assert re.search(r"\d\d:\d\d<\d\d:\d\d", second.stderr), "shows the time left"
    assert load_model(str(tmp_path / "model.onnx")).description.steps == step + 15


def test_a_run_is_not_resumed_under_another_recipe(run, data, capsys):
    assert main(["fit", "default", "--data", str(data), "--out", str(run)]) == 2
    assert "another recipe" in capsys.readouterr().err


def test_training_never_reads_val_or_test(data):
    for root in (data, data / "walls"):
        assert [photo.photo.name for photo in find_labelled([root], "train")] == ["0.jpg", "1.jpg", "2.jpg", "3.jpg"]


def test_crops_keep_labels_on_their_cracks_and_repeat_for_a_step(data, recipe):
    batches = CropBatches(read_recipe(recipe), find_labelled([data], "train"))
    pixels, labels, _ = (np.concatenate(each) for each in zip(*(batches[step] for step in range(6)), strict=True))
    grey = pixels[..., 1] / np.median(pixels[..., 1], axis=(1, 2), keepdims=True)
    assert grey[labels[:, 0] > 0].mean() < 0.75
    assert np.array_equal(batches[5][0], pixels[-8:])


def test_mining_aims_crops_at_the_mistakes(recipe, tmp_path):
    pixels = np.full((1000, 1000, 3), 40, np.uint8)
    pixels[300:400, 300:400] = 220
    save(tmp_path / "images/a.png", pixels)
    save(tmp_path / "masks/a.png", np.zeros((1000, 1000), np.uint8))
    plan = read_recipe(recipe)
    plan = plan.model_copy(update={"crops": plan.crops.model_copy(update={"masonry": 0})})
    batches = CropBatches(plan, find_labelled([tmp_path], "train"))

    def share_on_patch():
        return np.mean([np.median(crop) > 120 for step in range(20) for crop in batches[step][0]])

    before = share_on_patch()
    batches.aim_at(lambda photo: photo[..., 0] > 128)
    assert share_on_patch() > max(0.05, 3 * before)


def test_the_loss_skips_what_is_unknown_but_not_a_crack_that_was_added_there(recipe, tmp_path):
    save(tmp_path / "images/a.png", wall([], (300, 300))[0])
    save(tmp_path / "masks/a.png", np.zeros((300, 300), np.uint8))
    save(tmp_path / "unknown/a.png", np.full((300, 300), 255, np.uint8))
    batches = CropBatches(read_recipe(recipe), find_labelled([tmp_path], "train"))
    _, labels, weights = (
        np.concatenate(each)[:, 0] for each in zip(*(batches[step] for step in range(6)), strict=True)
    )
    assert labels.any()
    assert weights[labels > 0].all()
    assert not weights[np.array([cv2.dilate(label, np.ones((11, 11))) for label in labels]) == 0].any()


def test_a_source_can_take_what_is_unknown_for_weakly_sound(recipe, tmp_path):
    save(tmp_path / "images/a.png", wall([], (300, 300))[0])
    save(tmp_path / "masks/a.png", np.zeros((300, 300), np.uint8))
    save(tmp_path / "unknown/a.png", np.full((300, 300), 255, np.uint8))
    plan = read_recipe(recipe).model_copy(
        update={"crops": Crops(size_px=64), "sources": (Source(match=("*",), unknown_weight=0.25),)}
    )
    assert np.unique(CropBatches(plan, find_labelled([tmp_path], "train"))[0][2]).tolist() == [0.25]


def test_handwriting_is_drawn_but_never_over_a_labelled_crack(rng):
    sound, label = np.full((192, 192, 3), 120, np.uint8), np.zeros((192, 192), np.uint8)
    label[90:100] = 255
    changed = np.array([(add_handwriting(rng, sound, label) != sound).any(axis=2) for _ in range(8)])
    assert (changed.any(axis=(1, 2)).all(), changed[:, 90:100].any()) == (True, False)


def test_distillation_draws_the_generator_to_its_teacher_where_the_label_is_unknown_too():
    logits, taught = torch.zeros(1, 1, 1, 3, requires_grad=True), torch.tensor([[[[9.0, -9, 0]]]], requires_grad=True)
    distillation(logits, taught, torch.tensor([[[[1.0, 0, 1]]]])).backward()
    assert (3 * logits.grad.flatten()).tolist() == pytest.approx([-0.5, 0.15, 0], abs=1e-3)
    assert taught.grad is None


@pytest.mark.parametrize("add", [add_crack_pattern, add_filled_crack, add_gaping_crack])
def test_meshes_rows_filled_and_gaping_cracks_are_labelled_where_they_are_drawn(add, rng):
    sound = np.full((192, 192, 3), 110, np.uint8)
    for _ in range(12):
        pixels, label = add(rng, sound)
        change = np.abs(pixels.astype(int) - sound).max(axis=2)
        assert change[label > 0].mean() > 3 * change[label == 0].mean()


def test_the_default_recipe_leaves_out_what_forbids_commercial_use(data, recipe, tmp_path, capsys):
    names = "deepcrack/train/a", "conglomerate/train/CFD_1", "conglomerate/train/Volker_1", "cfd/val/a"
    for folder, _, name in (each.rpartition("/") for each in names):
        for kind, suffix in (("images", "jpg"), ("masks", "png")):
            (tmp_path / "data" / folder / kind).mkdir(parents=True, exist_ok=True)
            shutil.copy(data / f"walls/train/{kind}/0.{suffix}", tmp_path / "data" / folder / kind / f"{name}.{suffix}")
    options = ["--out", str(tmp_path / "run"), "--steps", "1"]
    assert main(["fit", str(recipe), "--data", str(tmp_path / "data/deepcrack"), *options]) == 2
    assert "may learn from none of --data" in capsys.readouterr().err
    assert main(["fit", str(recipe), "--data", str(tmp_path / "data"), *options]) == 0
    about = load_model(str(tmp_path / "run/model.onnx")).description
    assert (about.data, about.non_commercial) == (["conglomerate/Volker"], False)


def test_a_fat_label_is_tightened_to_an_unbroken_dark_line():
    crack = jagged((20, 100), (300, 140), 1.5)
    pixels, mask = wall([crack], (320, 240))
    fat = np.roll(cv2.dilate(mask, np.ones((9, 9))), 2, axis=0)
    tight = tighten(fat, darkness(pixels))
    assert share_found(crack, tight) > 0.98
    assert tight.sum() < 0.45 * fat.sum()
    assert cv2.connectedComponents(tight)[0] == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("batch = 8", "batch = 0", "schedule.batch"),
        ("dice", "dize", "losses.dize"),
        ("size_px = 64", "size_px = 70", "multiple of 32"),
        ("blocks = [1, 2, 3, 2]", "blocks = [1]", "takes 4 entries"),
        ("dice = 1.0", "dice = 1,0", "line"),
    ],
)
def test_a_faulty_recipe_is_refused_with_the_place(data, recipe, tmp_path, capsys, old, new, cause):
    (tmp_path / "bad.toml").write_text(Path(recipe).read_text().replace(old, new))
    assert main(["fit", str(tmp_path / "bad.toml"), "--data", str(data), "--out", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err


def test_fine_tuning_starts_where_the_shipped_model_is_and_scores_both(data, tmp_path, capsys):
    own = tmp_path / "own.toml"
    own.write_text('extends = "fine-tune"\n[schedule]\nbatch = 8\n[crops]\nsize_px = 96\nmine_at = []')
    command = ["fit", str(own), "--data", str(data), "--steps", "3", "--out"]
    assert main([*command, str(tmp_path / "first")]) == 0
    before, after = map(float, re.search(r"line_f1 +(\S+) +(\S+)", capsys.readouterr().out).groups())
    assert min(before, after) > 0.9
    about = load_model(str(tmp_path / "first/model.onnx")).description
    assert ({"walls", "bridges"} <= set(about.data), about.non_commercial) == (True, False)
    assert main([*command, str(tmp_path / "second"), "--start-from", str(tmp_path / "first")]) == 0
    for start, cause in ((tmp_path / "first", "would be lost"), (data, "folder of a finished run")):
        assert main([*command, str(tmp_path / "first"), "--start-from", str(start)]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("name", sorted({path.stem for path in SHIPPED.glob("*.pt")} - {"defects"}))
def test_the_shipped_weights_are_those_of_the_shipped_model(name, tmp_path):
    start, model = read_start(name, Description, tmp_path), load_model(name)
    generator = build_generator(start.plan)
    generator.load_state_dict(start.tensors)
    pixels, _ = wall([jagged((10, 40), (310, 150), 3)], (320, 224))
    expected = BytesToBytes(generator)(torch.from_numpy(pixels)[None])[0].numpy()
    assert start.description == model.description
    assert np.corrcoef(model.predict(pixels).ravel(), expected.ravel())[0, 1] > (
        0.9 if start.plan.guided_filter else 0.99
    )


def test_a_run_leaves_curves_and_a_picture_and_a_model_at_each_checkpoint(run):
    assert list(checkpoints_of(run)) == [50, 100, 150]
    assert load_model(str(checkpoints_of(run)[100])).description.steps == 100
    with (run / "losses.csv").open() as file:
        first, *_, last = (row for row in csv.DictReader(file) if row["val_dice"])
    assert float(last["dice"]) < float(first["dice"]) and float(last["val_dice"]) < float(first["val_dice"])
    assert cv2.imread(str(run / "losses.png")).std() > 10
    photos, labels, predictions = np.vsplit(cv2.imread(str(run / "checkpoints/step-0000150.png"), 0), 3)
    assert photos[labels == 255].mean() < photos[labels == 0].mean()
    assert predictions[labels == 255].mean() > 10 * predictions[labels == 0].mean()


def test_evaluate_takes_a_runs_checkpoints(run, data, capsys):
    assert main(["evaluate", "--model", str(run), "--data", str(data), "--json"]) == 0
    models = json.loads(capsys.readouterr().out)["models"]
    assert list(models) == ["50", "100", "150"]
    assert models["150"]["categories"]["walls"]["best_pixel_f1"] > models["50"]["categories"]["walls"]["best_pixel_f1"]


def test_torchrun_spreads_a_cyclegan_and_its_pupil_over_two_machines(data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = ["--master-addr", "127.0.0.1", "--master-port", str(free.getsockname()[1])]
    own = tmp_path / "own.toml"
    own.write_text('extends = "cyclegan"\n[detection]\nint8 = false')
    fit = [
        "-m",
        "hairline_training",
        "fit",
        own,
        "--data",
        data / "walls/train",
        "--out",
        tmp_path,
        "--steps",
        "2",
        "--nodes",
        "2",
    ]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes", "2", *place, "--node-rank"]
    machines = [subprocess.Popen([*torchrun, rank, *fit]) for rank in "01"]
    assert [each.wait(300) for each in machines] == [0, 0]
    assert load_model(str(tmp_path / "model.onnx")).description.steps == 2
    assert len(list(tmp_path.glob("labels/*.png"))) == 4
