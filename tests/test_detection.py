import time
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.core.errors import HairlineError
from hairline.detection import model as models
from hairline.detection.description import MaskSettings
from hairline.detection.mask import find_mask
from hairline.detection.model import load_model, shipped_models
from hairline.detection.probability import predict_in_tiles, spans
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.size import size_of
from tests.walls import jagged, share_found, wall


def test_across_tiles_a_1_px_crack_is_found_whole_and_most_of_a_60_px_one(model):
    strokes = [jagged((100, 300), (2500, 600), 60), jagged((200, 1500), (2300, 1100), 1, seed=5)]
    inspection = inspect(Photo("", wall(strokes, (2600, 1900))[0]), model)
    assert inspection.mask.shape == (1900, 2600)
    wide, fine = (share_found(stroke, inspection.mask) for stroke in strokes)
    assert wide > 0.85 and fine > 0.97
    finest, *others = sorted(size_of(crack, None).mean_width for crack in inspection.cracks)
    assert finest == pytest.approx(1, abs=0.25)
    assert len(others) in (1, 2) and others == pytest.approx([60] * len(others), rel=0.05)


def test_a_thumbnail_keeps_its_size_and_its_crack(model):
    crack = jagged((10, 50), (150, 70), 1)
    mask = inspect(Photo("", wall([crack], (161, 119))[0]), model).mask
    assert (mask.shape, share_found(crack, mask) > 0.9) == ((119, 161), True)


def test_a_sound_wall_has_no_cracks(model):
    assert inspect(Photo("", wall([], (1400, 1100))[0]), model).cracks == ()


def test_tiles_find_what_one_pass_over_the_whole_photo_finds(model):
    pixels, _ = wall([jagged((20, 150 * n), (1180, 90 + 150 * n), n, seed=n) for n in (1, 3, 5)], (1200, 1000))
    whole, tiled = (
        inspect(Photo("", pixels), replace(model, description=replace(model.description, tile_px=size)))
        for size in (2048, 320)
    )
    assert len(tiled.cracks) == len(whole.cracks) == 3
    for first, second in zip(
        *([size_of(crack, None) for crack in each.cracks] for each in (whole, tiled)), strict=True
    ):
        assert (second.length, second.mean_width) == pytest.approx((first.length, first.mean_width), rel=0.01, abs=0.05)
    # The mask's rim may lie a pixel farther out or in.
    for first, second in ((whole.mask, tiled.mask), (tiled.mask, whole.mask)):
        assert (first > cv2.dilate(second, np.ones((3, 3)))).sum() < 0.005 * (first > 0).sum()


def test_tiles_that_disagree_leave_no_seam(model):
    about = replace(model.description, tile_px=256, margin_px=32)
    by_mean = SimpleNamespace(
        description=about, tiles_at_once=2, predict=lambda tile: np.full(tile.shape[:2], tile.mean(), np.uint8)
    )
    ramp = (np.add.outer(np.arange(700), np.arange(900)) / 6.3).astype(np.uint8)
    (result,) = predict_in_tiles(by_mean, [ramp], lambda _: None)
    assert np.ptp(result) > 150
    assert max(np.abs(np.diff(result.astype(int), axis=axis)).max() for axis in (0, 1)) <= 3


@given(length=st.integers(1, 30_000), tile=st.integers(128, 2000), margin=st.sampled_from([0, 15, 48]))
def test_tiles_cover_every_pixel_and_never_keep_their_rims(model, length, tile, margin):
    parts = spans(length, replace(model.description, tile_px=tile, margin_px=margin))
    assert [part.kept.start + part.fade_px for part in parts] + [length] == [0] + [part.kept.stop for part in parts]
    for read, kept, fade_px in parts:
        assert read.start % 32 == 0
        assert fade_px < kept.stop - kept.start <= read.stop - read.start <= tile
        assert read.start <= max(0, kept.start - margin // 2)
        assert read.stop >= min(length, kept.stop + margin // 2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (33, 31), (40, 33_000)])
def test_a_photo_of_any_shape_gets_a_mask_of_that_shape(model, shape):
    assert inspect(Photo("", np.full((*shape, 3), 150, np.uint8)), model).mask.shape == shape


def test_a_crack_is_measured_at_the_far_end_of_a_long_panorama(model):
    pixels = np.full((200, 34_000, 3), 160, np.uint8)
    pixels[:, 33_000:] = wall([jagged((100, 90), (900, 110), 3)], (1000, 200))[0]
    (crack,) = inspect(Photo("", pixels), model).cracks
    assert size_of(crack, None).mean_width == pytest.approx(3, abs=0.3)


def test_specks_go_and_a_small_gap_is_bridged_but_not_a_large_one():
    probability = np.zeros((400, 600), np.uint8)
    probability[100:103, 50:250] = probability[100:103, 258:450] = 230
    probability[200:203, 50:250] = probability[200:203, 300:450] = 230
    probability[300:304, 300:304] = 255
    mask = find_mask(probability, 0.4, MaskSettings())
    assert cv2.connectedComponents(mask)[0] - 1 == 3
    assert mask[101, 254]
    assert not mask[290:].any()


def test_straight_lines_that_the_model_is_sure_of_stay_however_many():
    probability = np.zeros((900, 1200), np.uint8)
    for y in (100, 300, 500, 700):
        cv2.line(probability, (0, y), (1200, y + 30), 230, 4)
    assert cv2.connectedComponents(find_mask(probability, 0.3, MaskSettings()))[0] - 1 == 4


def test_a_faint_stretch_is_kept_only_as_part_of_a_sure_crack():
    probability = np.zeros((400, 600), np.uint8)
    probability[100:103, 50:500] = 240
    probability[100:103, 250:300] = probability[200:203, 50:500] = 70
    mask = find_mask(probability, 0.4, MaskSettings())
    assert mask[101, 50:500].all()
    assert not mask[190:].any()


def test_a_blurred_skirt_does_not_fatten_the_mask_and_pinholes_are_filled():
    probability = np.zeros((400, 600), np.uint8)
    probability[98:105, 50:500], probability[100:103, 50:500] = 110, 250
    probability[200:230, 50:500], probability[212:216, 300:304] = 250, 0
    mask = find_mask(probability, 0.3, MaskSettings())
    assert np.flatnonzero(mask[:150, 300]).tolist() == [100, 101, 102]
    assert mask[200:230, 50:500].all()


def test_a_crest_beside_a_cracks_line_is_no_crack_of_its_own():
    probability = np.zeros((400, 600), np.uint8)
    probability[100:160, 50:500], probability[126:134, 50:500], probability[100:104, 300:330] = 60, 250, 250
    assert cv2.connectedComponents(find_mask(probability, 0.4, MaskSettings()))[0] - 1 == 1


def test_a_line_below_the_threshold_on_average_is_kept_only_for_a_model_that_can_suspect_it():
    probability = np.zeros((400, 600), np.uint8)
    probability[100:103, 50:500], probability[100:103, 200:260] = 80, 110
    assert [find_mask(probability, 0.4, MaskSettings(), found_from).any() for found_from in (1, 0.2)] == [False, True]


def test_progress_rises_to_one(model):
    shares = []
    inspect(Photo("", np.zeros((1500, 1500, 3), np.uint8)), model, shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_a_cuda_that_is_listed_but_cannot_start_gives_way_to_the_cpu(monkeypatch):
    start = models.start
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    monkeypatch.setattr(models, "start", lambda path, _: start(path, "CPUExecutionProvider"))
    model = load_model()
    assert model.processor == "CPU"
    assert "driver" in model.cuda_failure
    with pytest.raises(HairlineError, match="CUDA cannot start"):
        load_model(provider="cuda")


def test_files_that_are_not_our_models_are_refused(tmp_path):
    foreign = onnx.load(shipped_models()["default"])
    del foreign.metadata_props[:]
    onnx.save(foreign, tmp_path / "foreign.onnx")
    (tmp_path / "text.onnx").write_text("hello")
    for name, cause in (
        ("foreign", "not a model made by"),
        ("text", "not a readable ONNX"),
        ("none", "one of: default"),
    ):
        with pytest.raises(HairlineError, match=cause):
            load_model(str(tmp_path / f"{name}.onnx"))


@pytest.mark.parametrize("name", ["default", "research", "hierarchical", "cyclegan"])
def test_the_graph_for_cuda_has_no_quantised_layer_and_the_same_answer(name):
    model, pixels = load_model(name), wall([jagged((10, 40), (250, 200), 3)], (256, 256))[0]
    assert not any(
        "Quantize" in node.op_type or "quantize" in node.op_type
        for node in onnx.load_from_string(model.float_graph).graph.node
    )
    (answer,) = models.start(model.float_graph, "CPUExecutionProvider").run(None, {"photo": pixels[None]})[0]
    assert np.abs(answer.astype(int) - model.predict(pixels)).sum() < 0.1 * answer.sum()


@pytest.mark.parametrize(("delay_seconds", "processor"), [(0, "CUDA"), (0.5, "CPU")])
def test_auto_takes_whichever_processor_is_faster(monkeypatch, delay_seconds, processor):
    class Card:
        def get_providers(self):
            return ["CUDAExecutionProvider"]

        def run(self, _, feeds):
            time.sleep(delay_seconds * (feeds["photo"].size > 1e5))
            return [feeds["photo"][..., 0]]

    start = models.start
    monkeypatch.setattr(models, "has_cuda", lambda: True)
    monkeypatch.setattr(models, "start", lambda file, provider: Card() if "CUDA" in provider else start(file, provider))
    assert (load_model().processor, load_model(provider="cuda").processor) == (processor, "CUDA")
