"""A generator's weights in floating point, from which training can go on. A model file cannot give them back."""

import io
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.detection.description import Description
from hairline_training.recipe import GeneratorPlan
from hairline_training.run_files import MODEL, WEIGHTS

SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Start:
    """A model to go on from."""

    model: str  # as `load_model` takes it
    description: Description
    plan: GeneratorPlan
    tensors: dict[str, Tensor]


def save_weights(generator: nn.Module, plan: GeneratorPlan, description: Description, path: Path) -> None:
    tensors = {
        name: each.cpu().half() if each.ndim > 1 else each.cpu() for name, each in generator.state_dict().items()
    }
    file = io.BytesIO()
    torch.save({"description": asdict(description), "plan": plan.model_dump(), "tensors": tensors}, file)
    atomic_write(path, file.getvalue())


def read_start(name_or_run: str) -> Start:
    shipped = {path.stem: path for path in SHIPPED.glob("*.pt")}
    path = shipped.get(name_or_run, Path(name_or_run, WEIGHTS))
    try:
        stored = torch.load(path)
        model = name_or_run if name_or_run in shipped else str(path.with_name(MODEL))
        description = Description.from_values(stored["description"])
        return Start(model, description, GeneratorPlan(**stored["plan"]), stored["tensors"])
    except (OSError, RuntimeError, EOFError, LookupError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise HairlineError(
            f"{name_or_run}: training can start from the folder of a finished run, or from: {', '.join(shipped)}"
        ) from error
