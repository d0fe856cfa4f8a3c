import cv2
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from hairline_training import losses
from hairline_training.export import BytesToBytes, as_model, as_onnx
from hairline_training.networks.choice import build_generator
from hairline_training.networks.guided_filter import GuidedFilter
from hairline_training.networks.painters import WallPainter
from hairline_training.networks.patch_gan import PatchGAN
from hairline_training.networks.segnet import unpool
from hairline_training.optimisers import Muon
from hairline_training.recipe import Losses, read_recipe

pytestmark = pytest.mark.slow


def skeleton_of(recipe):
    with torch.device("meta"):
        return build_generator(read_recipe(recipe).generator)


def layers(network, kind):
    return [each for each in network.modules() if isinstance(each, kind)]


def millions(network):
    return sum(each.numel() for each in network.parameters()) / 1e6


@pytest.mark.parametrize(("recipe", "published"), [("pix2pix", 54.4), ("segnet", 29.4), ("cyclegan", 11.4)])
def test_a_paper_form_has_the_published_count_of_weights(recipe, published):
    assert round(millions(skeleton_of(f"{recipe}-paper")), 1) == published


def test_pix2pix_has_eight_levels_three_dropouts_and_a_bare_bottleneck():
    network = skeleton_of("pix2pix-paper")
    convolutions = layers(network, nn.Conv2d | nn.ConvTranspose2d)
    assert [(each.kernel_size, each.stride) for each in convolutions] == [((4, 4), (2, 2))] * 16
    assert [each.p for each in layers(network, nn.Dropout)] == [0.5] * 3
    assert not layers(network.downs[-1], nn.GroupNorm | nn.LeakyReLU)


def test_pix2pix_starts_gaussian_and_normalises_each_photo_by_itself():
    network = build_generator(read_recipe("pix2pix").generator).eval()
    assert network.downs[3][0].weight.std().item() == pytest.approx(0.02, rel=0.03)
    photos = torch.rand(2, 3, 128, 128)
    assert torch.allclose(network(photos)[:1], network(photos[:1]), atol=1e-4)
    norm, features = layers(network, nn.GroupNorm)[0], torch.rand(1, 32, 8, 8)
    assert torch.allclose(norm(features), nn.BatchNorm2d(32).train()(features), atol=1e-5)


@pytest.mark.parametrize("recipe", ["default", "pix2pix-paper"])
def test_the_discriminator_sees_70_px_of_both_photo_and_mask(recipe):
    photos, masks = torch.rand(1, 3, 256, 256, requires_grad=True), torch.rand(1, 1, 256, 256, requires_grad=True)
    verdicts = PatchGAN(4, read_recipe(recipe).discriminator.channels).eval()(photos, masks)
    verdicts[0, 0, 15, 15].backward()
    assert verdicts.shape == (1, 1, 30, 30)
    assert [int(each.grad[0, 0].any(dim=0).sum()) for each in (photos, masks)] == [70, 70]


def test_the_hierarchical_net_has_ten_convolutions_five_side_outputs_and_a_fused_one():
    network = skeleton_of("hierarchical-paper")
    assert [len(layers(network.stages, kind)) for kind in (nn.Conv2d, nn.BatchNorm2d)] == [10, 10]
    # 9 x (3x64 + 64x64 + 64x128 + 128x128 + 128x256 + 256x256 + 256x512 + 3 x 512x512), and 2 a channel for the norms.
    assert round(1e6 * millions(network.stages)) == 9_402_048 + 5_888
    assert [each.upscale_factor for each in layers(network, nn.PixelShuffle)] == [1, 2, 4, 8, 16]
    assert network(torch.zeros(1, 3, 384, 544, device="meta")).shape == (1, 6, 384, 544)


def test_the_residual_unet_has_seven_units():
    network = skeleton_of("residual-unet-paper")
    assert [unit.shortcut.out_channels for unit in (*network.downs, *network.ups)] == [64, 128, 256, 512, 256, 128, 64]


def test_segnet_puts_each_value_back_where_it_was_pooled_from():
    pooled, indices = functional.max_pool2d(torch.rand(2, 3, 6, 10), 2, return_indices=True)
    assert torch.equal(unpool(pooled, indices), functional.max_unpool2d(pooled, indices, 2))


def test_the_guided_filter_gives_a_fat_mask_the_edges_of_its_guide():
    fused, guide = torch.zeros(2, 1, 1, 40, 40)
    fused[..., 17:24], guide[..., 19:22] = 0.9, 1
    refined = GuidedFilter(0.5, 8, 1e-4)(torch.cat([fused, guide], dim=1))
    assert np.flatnonzero(refined[0, 0, 20] > 0.5).tolist() == [19, 20, 21]


def test_with_a_flat_guide_the_filter_is_a_box_blur_done_twice():
    mask = (np.random.default_rng(0).random((30, 30)) > 0.5).astype(np.float32)
    refined = GuidedFilter(0.5, 2, 0.01)(torch.stack([torch.from_numpy(mask), torch.full((30, 30), 0.3)])[None])
    assert np.allclose(refined[0, 0, 4:-4, 4:-4], cv2.blur(cv2.blur(mask, (5, 5)), (5, 5))[4:-4, 4:-4], atol=1e-4)


def test_the_wall_painter_only_darkens_and_only_along_the_shape():
    shapes, walls = torch.zeros(1, 1, 32, 32), torch.rand(1, 3, 32, 32)
    shapes[..., 15:17] = 1
    darker = walls - WallPainter([8, 8])(shapes, walls)
    assert np.flatnonzero(darker.detach().abs().amax(dim=(0, 1, 2)) > 1e-5).tolist() == list(range(13, 19))
    assert darker.min() > -1e-5


@pytest.mark.parametrize(
    "recipe", ["pix2pix", "hierarchical", "residual-unet", "segnet", "cyclegan-paper", "pix2pix-paper"]
)
def test_every_network_exports_and_agrees_with_pytorch_at_another_size(recipe, model):
    torch.manual_seed(0)
    plan = read_recipe(recipe)
    generator = build_generator(plan.generator.model_copy(update={"channels": (8,) * len(plan.generator.channels)}))
    for layer in layers(generator, nn.Conv2d):
        nn.init.normal_(layer.weight, std=(2.6 / layer.weight[0].numel()) ** 0.5)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)
    refine = GuidedFilter(0.5, 2, 0.01) if plan.generator.guided_filter else None
    pixels = np.random.default_rng(0).integers(256, size=(128, 192, 3), dtype=np.uint8)
    expected = BytesToBytes(generator, plan.detection.resize_px, refine)(torch.from_numpy(pixels)[None])[0].numpy()
    found = as_model(as_onnx(generator, plan.detection, refine), model.description).predict(pixels)
    assert expected.std() > 3
    assert np.mean(np.abs(found.astype(int) - expected) <= 1) > 0.995


def row(*values):
    return torch.tensor(values, dtype=torch.float32).view(1, 1, 1, -1)


def test_the_losses_match_a_case_worked_by_hand():
    halves, labels, ones = row(0, 0, 0, 0), row(1, 0, 0, 0), row(1, 1, 1, 1)
    assert losses.l1(halves, labels, ones) == 1
    assert losses.dice(halves, labels, ones) == pytest.approx(1 - 2 / 4)
    assert losses.balanced_cross_entropy(halves, labels, ones) == pytest.approx(np.log(2) * (3 + 3) / 4)
    assert losses.boundary(halves, labels, ones) == pytest.approx(0.5 * (-1 + 1 + 2 + 3) / 4)
    assert losses.boundary(halves, 0 * labels, ones) == 0


def test_every_side_output_weighs_as_much_as_the_fused_one():
    terms = losses.mask_terms(Losses(cross_entropy=1), torch.zeros(1, 6, 1, 2), row(1, 0), row(1, 1))
    assert terms == {"cross_entropy": pytest.approx(6 * np.log(2))}


@pytest.mark.parametrize("shape", [(8, 4, 3, 3), (24, 6, 1, 1)])
def test_muon_steps_as_pytorchs_does_on_the_kernel_as_a_matrix(shape):
    torch.manual_seed(0)
    kernel = torch.randn(shape).contiguous(memory_format=torch.channels_last)
    start, matrix = kernel.permute(0, 2, 3, 1).flatten(1).clone(), kernel.permute(0, 2, 3, 1).flatten(1).clone()
    ours = Muon([kernel], 0.9, 0.1)
    theirs = torch.optim.Muon([matrix], 0.01, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    ours.param_groups[0]["lr"] = 0.01
    for _ in range(4):
        kernel.grad = torch.randn_like(kernel)
        matrix.grad = kernel.grad.permute(0, 2, 3, 1).flatten(1)
        ours.step()
        theirs.step()
    assert (kernel.permute(0, 2, 3, 1).flatten(1) - matrix).norm() < 0.03 * (matrix - start).norm()
