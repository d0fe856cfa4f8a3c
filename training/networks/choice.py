"""A recipe's names for the networks."""

from training.networks.compact_unet import CompactUNet
from training.networks.hierarchical import HierarchicalNet
from training.networks.layers import Generator
from training.networks.pix2pix import Pix2PixUNet
from training.networks.residual_unet import ResidualUNet
from training.networks.segnet import SegNet
from training.networks.translator import Translator
from training.recipe import GeneratorPlan


def build_generator(plan: GeneratorPlan) -> Generator:
    match plan.network:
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
