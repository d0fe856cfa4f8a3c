"""How a model is trained, as read from a TOML file."""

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

from app.errors import HairlineError

RECIPES = Path(__file__).parent / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Generator(_Table):
    channels: Annotated[tuple[PositiveInt, ...], Field(min_length=2)]
    blocks: tuple[PositiveInt, ...]


class Discriminator(_Table):
    channels: Annotated[tuple[PositiveInt, ...], Field(min_length=2)]
    share_of_batch: Share
    learning_rate: PositiveFloat


class Losses(_Table):
    cross_entropy: NonNegativeFloat
    dice: NonNegativeFloat
    adversarial: NonNegativeFloat


class Schedule(_Table):
    steps: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    checkpoint_every: PositiveInt


class Crops(_Table):
    size_px: PositiveInt
    # These three are shares of the crops that hold no crack.
    masonry: Share
    rendered_cracks: Share
    transplanted_cracks: Share
    look_alikes: Share
    mine_at: tuple[PositiveInt, ...]  # steps at which large photos are searched for the generator's mistakes


class Detection(_Table):
    """How the app runs the model. `threshold` serves only where there is no `val` to choose on."""

    tile_px: PositiveInt
    margin_px: NonNegativeInt
    scale_weights: Annotated[tuple[Share, ...], Field(min_length=1)]
    threshold: Share
    int8: bool


class Source(_Table):
    """The photos whose `set/name` fits one of the patterns, and how to crop them."""

    match: tuple[str, ...]
    weight: PositiveFloat
    labels: Literal["tight", "loose"] = "tight"
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.6, 1.5)
    on_crack: Share = 0.7
    non_commercial: bool = False


class Recipe(_Table):
    description: str
    seed: int
    start_from: str | None = None  # a shipped model's name, or a finished run's folder
    generator: Generator
    discriminator: Discriminator
    losses: Losses
    schedule: Schedule
    crops: Crops
    detection: Detection
    sources: tuple[Source, ...]

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        multiple = 2 ** len(self.generator.channels)
        if len(self.generator.blocks) != len(self.generator.channels) - 1:
            raise ValueError("generator.blocks needs one entry fewer than generator.channels")
        if self.crops.size_px % multiple:
            raise ValueError(f"crops.size_px must be a multiple of {multiple}")
        if self.detection.tile_px < 2 * self.detection.margin_px + multiple:
            raise ValueError("detection.tile_px leaves no room between its margins")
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
