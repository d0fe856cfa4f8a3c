"""How a model is trained, as read from a TOML file."""

import math
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from hairline.core.errors import HairlineError

RECIPES = Path(__file__).parent / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[tuple[PositiveInt, ...], Field(min_length=2)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class GeneratorPlan(_Table):
    network: Literal["compact-unet", "pix2pix", "hierarchical", "residual-unet", "resnet-unet", "segnet", "translator"]
    channels: Widths
    blocks: tuple[PositiveInt, ...] = ()
    guided_filter: bool = False
    added_kinds: NonNegativeInt = 0  # of a model of areas; `fit` counts them as it adds them

    @model_validator(mode="after")
    def _fits_the_network(self) -> Self:
        stages = len(self.channels)
        wanted = {"compact-unet": stages - 1, "hierarchical": stages, "segnet": stages, "translator": 1}
        if len(self.blocks) != wanted.get(self.network, 0):
            raise ValueError(
                f"with these channels, {self.network} takes {wanted.get(self.network, 0)} entries in blocks"
            )
        if self.guided_filter and self.network != "hierarchical":
            raise ValueError("guided_filter needs the side outputs of the hierarchical network")
        return self


class Discriminator(_Table):
    channels: Widths
    share_of_batch: Share = 1
    learning_rate: PositiveFloat


class Painter(_Table):
    """The second generator, which makes the recipe a CycleGAN that reads no label."""

    channels: Widths
    blocks: NonNegativeInt = 0
    on_walls: bool


class Losses(_Table):
    """Weights. All but the last four compare a mask with its label, or in a CycleGAN with the shape it came from."""

    cross_entropy: NonNegativeFloat = 0
    balanced_cross_entropy: NonNegativeFloat = 0
    dice: NonNegativeFloat = 0
    l1: NonNegativeFloat = 0
    boundary: NonNegativeFloat = 0
    centre_line: NonNegativeFloat = 0
    adversarial: NonNegativeFloat = 0
    photo_cycle: NonNegativeFloat = 0
    distillation: NonNegativeFloat = 0
    features: NonNegativeFloat = 0

    @model_validator(mode="after")
    def _teach_the_mask(self) -> Self:
        if not (self.cross_entropy or self.balanced_cross_entropy or self.dice or self.l1):
            raise ValueError("give a weight to cross_entropy, balanced_cross_entropy, dice or l1")
        return self


class Schedule(_Table):
    counted_in: Literal["steps", "epochs"] = "steps"  # of length, checkpoint_every, cycle and stop_after
    length: PositiveInt
    checkpoint_every: PositiveInt
    batch: PositiveInt
    optimiser: Literal["muon", "adam", "sgd"]
    learning_rate: PositiveFloat
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.9
    weight_decay: NonNegativeFloat = 0
    warm_up: bool = False  # Muon's rate always does
    hold: Share = 0.4  # the rate holds for this share of the run,
    final_rate: Share = 0  # and then falls to this share of itself
    cycle: PositiveInt | None = None  # if given, it rises and falls once in each cycle instead
    cycle_decay: Share = 1
    patience: PositiveInt | None = None  # checkpoints with no better loss on `val`, after which the run stops
    stop_after: NonNegativeInt = 0  # but not before this

    def in_steps(self, photos: int) -> Self:
        """The same schedule, for a set of this many photos."""
        unit = math.ceil(photos / self.batch) if self.counted_in == "epochs" else 1
        counts = {name: getattr(self, name) for name in ("length", "checkpoint_every", "cycle", "stop_after")}
        return self.model_copy(
            update={name: count and count * unit for name, count in counts.items()} | {"counted_in": "steps"}
        )


class Crops(_Table):
    method: Literal["mixed", "jitter", "rotations"] = "mixed"  # ours, the Pix2Pix paper's, the second's
    size_px: PositiveInt
    # These eight are shares of the crops that hold no crack.
    masonry: Share = 0
    rendered_cracks: Share = 0
    transplanted_cracks: Share = 0
    short_cracks: Share = 0
    crack_patterns: Share = 0
    filled_cracks: Share = 0
    gaping_cracks: Share = 0
    edges_and_paint: Share = 0
    grit: Share = 0
    look_alikes: Share = 0
    handwriting: Share = 0
    mine_at: tuple[
        PositiveInt, ...
    ] = ()  # steps at which large or cluttered photos are searched for the generator's mistakes

    @model_validator(mode="after")
    def _only_mixed_crops_are_added_to(self) -> Self:
        if self.method != "mixed" and any(self.model_dump(exclude={"method", "size_px"}).values()):
            raise ValueError(f'method = "{self.method}" takes only size_px')
        return self


class Detection(_Table):
    """How the app runs the model. `threshold` serves where it is chosen by "recipe", or there is no `val`."""

    tile_px: PositiveInt = 640
    margin_px: NonNegativeInt = 32
    resize_px: PositiveInt | None = None  # each tile is brought to this square and its answer back, inside the graph
    scale_weights: Annotated[tuple[Share, ...], Field(min_length=1)] = (1,)
    threshold: Share = 0.5
    chosen_by: Literal["line_f1", "pixel_f1", "recipe"] = "line_f1"
    counted_from: Share = 0  # the confidence below which a crack is only suspected
    found_from: Share = 1  # the mean probability from which a line is at least suspected
    int8: bool = False


class Areas(_Table):
    """Makes the recipe one for the model that finds areas."""

    kinds: tuple[str, ...] = ()  # with none, those of the model that it starts from and those that the data marks
    read_px: PositiveInt  # the app reads a photo with as many pixels as a square of this side
    encoder: str | None = None  # ResNet-18 weights on Hugging Face
    teacher: str | None = (
        None  # a vision transformer there; with none, a model that is gone on from keeps what it knows
    )
    # Without a teacher, only the heads of a model that is gone on from learn. Above 0 its decoder does too, and
    # ends this share of the way to what it has learnt, as in Wortsman et al.'s WiSE-FT.
    decoder_share: Share = 0
    taught: Share = 1  # the share of each batch that the teacher sees
    # Shares of all crops.
    shadows: Share = 0
    enlarged: Share = 0  # as from a photo that is smaller than `read_px`
    # Shares of the crops that hold no area.
    roughened: Share = 0
    repainted: Share = 0
    rendered_spalls: Share = 0
    transplanted: dict[str, Share] = {}


class Source(_Table):
    """The photos whose `set/name` fits one of the patterns, and how to crop them."""

    match: tuple[str, ...]
    weight: PositiveFloat = 1
    labels: Literal["tight", "loose"] = "tight"
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.6, 1.5)
    on_crack: Share = 0.7
    cluttered: bool = False  # these hold real look-alikes: none is rendered over them, and all are mined
    unknown_weight: Share = 0  # above 0, what is unknown counts as sound, with this share of a label's weight
    donor: bool = True  # its cracks may be transplanted
    sound: bool = False  # tells a recipe that reads no label that these photos show no crack


class Recipe(_Table):
    description: str
    seed: int = 1
    start_from: str | None = None  # a shipped model's name, or a finished run's folder
    commercial_only: bool = False  # leaves out the photos whose terms forbid commercial use, on `val` too
    labeller: str | None = None  # a recipe that is trained first, and whose masks are then the labels
    areas_recipe: str | None = None  # a recipe that is trained next, if the data marks areas
    generator: GeneratorPlan
    discriminator: Discriminator | None = None
    painter: Painter | None = None
    teacher: GeneratorPlan | None = None  # learns from the same batches, and the generator from its answers too
    areas: Areas | None = None
    losses: Losses
    schedule: Schedule
    crops: Crops
    detection: Detection = Detection()
    sources: tuple[Source, ...] = (Source(match=("*",)),)

    @property
    def reads_labels(self) -> bool:
        return not (self.painter or self.labeller)

    def in_steps(self, photos: int, steps: int | None) -> Self:
        """For a set of this many photos, and with `steps` in place of its length."""
        schedule = self.schedule.in_steps(photos)
        return self.model_copy(update={"schedule": schedule.model_copy(update={"length": steps or schedule.length})})

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if bool(self.areas) != (self.generator.network == "resnet-unet"):
            raise ValueError("[areas] and the network resnet-unet go together")
        if (self.losses.adversarial or self.painter) and not self.discriminator:
            raise ValueError("an adversarial loss and a painter need a [discriminator]")
        if self.losses.distillation and (self.painter or not (self.teacher or self.areas)):
            raise ValueError("losses.distillation needs a [teacher], and no [painter]")
        if self.losses.photo_cycle and not self.painter:
            raise ValueError("losses.photo_cycle needs a [painter]")
        if self.painter and (self.labeller or self.crops.mine_at):
            raise ValueError("a recipe with a [painter] reads no label, so it takes no labeller and no crops.mine_at")
        return self


def _over(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A table keeps the base's values for the keys that it leaves out."""
    return base | {
        name: base[name] | value if isinstance(value, dict) and isinstance(base.get(name), dict) else value
        for name, value in changes.items()
    }


def read_recipe(name_or_file: str) -> Recipe:
    shipped = {path.stem: path for path in RECIPES.glob("*.toml")}
    path = shipped.get(name_or_file, Path(name_or_file))
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (base := tables.pop("extends", None)) is not None:
            if str(base) not in shipped:
                raise HairlineError(f"{name_or_file}: extends: must be one of: {', '.join(sorted(shipped))}")
            tables = _over(read_recipe(base).model_dump(), tables)
        return Recipe.model_validate(tables)
    except OSError as error:
        raise HairlineError(
            f"{name_or_file}: neither a recipe's file nor one of: {', '.join(sorted(shipped))}"
        ) from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'recipe'}: {fault['msg']}" for fault in error.errors())
        raise HairlineError(f"{name_or_file}: {'; '.join(faults)}") from error
    except ValueError as error:
        raise HairlineError(f"{name_or_file}: not TOML in UTF-8: {error}") from error
