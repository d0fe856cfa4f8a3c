"""A generator's weights in floating point, from which training can go on. A model file cannot give them back."""

import io
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.detection.area_model import AreaDescription
from hairline.detection.description import Description
from hairline.detection.model import SHIPPED_AREAS
from hairline_training.recipe import GeneratorPlan
from hairline_training.run_files import MODEL, WEIGHTS

SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Start[D: (Description, AreaDescription)]:
    """A model to go on from."""

    model: str  # as `load_model` takes it
    description: D
    plan: GeneratorPlan
    tensors: dict[str, Tensor]


def save_weights(
    generator: nn.Module, plan: GeneratorPlan, description: Description | AreaDescription, path: Path
) -> None:
    tensors = {
        name: each.cpu().half() if each.ndim > 1 else each.cpu() for name, each in generator.state_dict().items()
    }
    file = io.BytesIO()
    torch.save({"description": asdict(description), "plan": plan.model_dump(), "tensors": tensors}, file)
    atomic_write(path, file.getvalue())


def read_start[D: (Description, AreaDescription)](name_or_run: str, kind: type[D], out: Path) -> Start[D]:
    """For a run in `out` that makes a model with this kind of description."""
    shipped = {
        path.stem: path for path in SHIPPED.glob("*.pt") if (path.stem == SHIPPED_AREAS) == (kind is AreaDescription)
    }
    path = shipped.get(name_or_run, Path(name_or_run, WEIGHTS))
    if path.resolve().parent == out.resolve():
        raise HairlineError("--out is the run to start from, whose model would be lost: give a new folder")
    try:
        stored = torch.load(path)
        model = name_or_run if name_or_run in shipped else str(path.with_name(MODEL))
        description = kind.from_values(stored["description"])
        return Start(model, description, GeneratorPlan(**stored["plan"]), stored["tensors"])
    except (OSError, RuntimeError, EOFError, LookupError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise HairlineError(
            f"{name_or_run}: training can start from the folder of a finished run, or from: {', '.join(shipped)}"
        ) from error
