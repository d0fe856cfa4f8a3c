"""Training and scoring the model of areas."""

import json

import cv2
import numpy as np
import pytest
import torch

from hairline.detection.area_model import NEVER, AreaDescription
from hairline.detection.model import load_area_model
from hairline.geometry.regions import as_outline
from hairline.imaging.photo import PhotoInfo
from hairline.measurement.defects import Area, kind_called
from hairline.presentation.exports.area_picture import areas_png
from hairline_training.areas.spalls import add_spall
from hairline_training.cli import main
from hairline_training.data.scenes import concrete
from hairline_training.export import BytesToBytes
from hairline_training.networks.resnet_unet import ResNetUNet
from hairline_training.weights import read_start
from tests.walls import save


def write_set(folder, count, seed):
    """Walls with a green patch of moss, as `library data-set` writes them."""
    rng = np.random.default_rng(seed)
    for name in ("defects", "masks"):
        (folder / name).mkdir(parents=True)
    for number in range(count):
        pixels, corners = (
            concrete(rng, 256, 256, 1),
            rng.integers(20, 130, 2) + 100 * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]),
        )
        inside = cv2.fillPoly(np.zeros((256, 256), np.uint8), [as_outline(corners)], 1)
        save(
            folder / f"images/{number}.png",
            np.where(inside[..., None], pixels * (0.2, 0.7, 0.1), pixels).astype(np.uint8),
        )
        save(folder / f"masks/{number}.png", np.zeros_like(inside))
        area = Area(kind=kind_called("Moss"), outlines=(as_outline(corners),))
        (folder / f"defects/{number}.png").write_bytes(areas_png(PhotoInfo("", width_px=256, height_px=256), [area]))


@pytest.mark.slow
def test_fine_tuning_learns_a_new_kind_and_keeps_the_old_ones(tmp_path, capsys):
    write_set(tmp_path / "set/train", 6, 1)
    write_set(tmp_path / "set/val", 3, 2)
    recipe = tmp_path / "quick.toml"
    recipe.write_text('extends = "fine-tune-defects"\n[crops]\nsize_px = 128\n[areas]\nread_px = 192')
    (tmp_path / "own.toml").write_text(f'extends = "fine-tune"\nareas_recipe = {json.dumps(str(recipe))}')
    data, model = ["--data", str(tmp_path / "set")], str(tmp_path / "run/areas/model.onnx")
    assert main(["fit", str(tmp_path / "own.toml"), *data, "--out", str(tmp_path / "run"), "--steps", "60"]) == 0
    kinds = load_area_model(model).description.kinds
    assert [(kind.name, kind.counted_from) for kind in kinds] == [
        (each, NEVER) for each in ("spalling", "rust", "leakage", "moss")
    ]
    before, after = (read_start(each, AreaDescription, tmp_path) for each in ("defects", str(tmp_path / "run/areas")))
    assert torch.equal(before.tensors["head.weight"], after.tensors["head.weight"])
    capsys.readouterr()
    assert main(["evaluate", "--model", model, *data, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[model]["set"]["moss_iou"] > 0.7


@pytest.mark.slow
def test_a_pass_for_the_decoder_keeps_the_encoder_and_its_share_of_what_is_learnt(tmp_path):
    write_set(tmp_path / "set", 2, 1)
    recipe = tmp_path / "quick.toml"
    recipe.write_text(
        'extends = "defects-third-pass"\nsources = [{ match = ["*"], unknown_weight = 1 }]\n'
        "[crops]\nsize_px = 64\n[areas]\nread_px = 128\n[detection]\nint8 = false"
    )
    assert (
        main(["fit", str(recipe), "--data", str(tmp_path / "set"), "--out", str(tmp_path / "run"), "--steps", "3"]) == 0
    )
    before, after = (read_start(each, AreaDescription, tmp_path).tensors for each in ("defects", str(tmp_path / "run")))
    learnt = torch.load(tmp_path / "run/checkpoint.pt")["generator"]["head.bias"]
    assert torch.equal(before["encoder.conv1.weight"], after["encoder.conv1.weight"])
    assert not torch.equal(before["head.bias"], learnt)
    assert torch.allclose(after["head.bias"], (before["head.bias"] + learnt) / 2)


def test_data_that_marks_no_area_is_refused(tmp_path, capsys, rng):
    save(tmp_path / "images/wall.png", concrete(rng, 64, 64, 1))
    assert main(["fit", "defects", "--data", str(tmp_path), "--out", str(tmp_path / "run")]) == 2
    assert "marks no area" in capsys.readouterr().err


def test_the_shipped_weights_are_those_of_the_shipped_model_which_is_small_and_free_to_use(tmp_path, rng):
    start, model = read_start("defects", AreaDescription, tmp_path), load_area_model("defects")
    generator = ResNetUNet(start.plan.channels, len(start.description.kinds))
    generator.load_state_dict(start.tensors)
    pixels, _ = add_spall(rng, concrete(rng, 448, 448, 1), concrete(rng, 448, 448, 3))
    expected = BytesToBytes(generator)(torch.from_numpy(pixels)[None])[0, 0].numpy()
    assert np.corrcoef(model.predict(pixels)[0].ravel(), cv2.resize(expected, (448, 448)).ravel())[0, 1] > 0.95
    assert (start.description, model.description.non_commercial, len(model.file) < 8e6) == (
        model.description,
        False,
        True,
    )
