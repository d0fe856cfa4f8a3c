"""A recipe's names for the networks."""

from hairline_training.networks.compact_unet import CompactUNet
from hairline_training.networks.hierarchical import HierarchicalNet
from hairline_training.networks.layers import Generator
from hairline_training.networks.pix2pix import Pix2PixUNet
from hairline_training.networks.residual_unet import ResidualUNet
from hairline_training.networks.resnet_unet import ResNetUNet
from hairline_training.networks.segnet import SegNet
from hairline_training.networks.translator import Translator
from hairline_training.recipe import GeneratorPlan


def build_generator(plan: GeneratorPlan) -> Generator:
    match plan.network:
        case "resnet-unet":
            return ResNetUNet(plan.channels, kinds=1)
        case "compact-unet":
            return CompactUNet(plan.channels, plan.blocks)
        case "pix2pix":
            return Pix2PixUNet(plan.channels)
        case "hierarchical":
            return HierarchicalNet(plan.channels, plan.blocks)
        case "residual-unet":
            return ResidualUNet(plan.channels)
        case "segnet":
            return SegNet(plan.channels, plan.blocks)
        case "translator":
            return Translator(plan.channels, *plan.blocks)
