"""A generator's weights in floating point, from which training can go on. A model file holds only whole numbers."""

import io
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from app.detection.description import Description
from app.errors import HairlineError
from app.export.files import write_whole

SHIPPED = Path(__file__).parent / "weights"
IN_RUN = "weights.pt"


@dataclass(frozen=True)
class Start:
    """A model to go on from."""

    model: str  # as `load_model` takes it
    description: Description
    tensors: dict[str, Tensor]

    def load_into(self, generator: nn.Module) -> None:
        try:
            generator.load_state_dict(self.tensors)
        except RuntimeError as error:
            raise HairlineError(f"{self.model} has another generator than the recipe") from error


def save_weights(generator: nn.Module, description: Description, path: Path) -> None:
    tensors = {
        name: each.cpu().half() if each.ndim > 1 else each.cpu() for name, each in generator.state_dict().items()
    }
    file = io.BytesIO()
    torch.save({"description": asdict(description), "tensors": tensors}, file)
    write_whole(path, file.getvalue())


def read_start(name_or_run: str) -> Start:
    shipped = {path.stem: path for path in SHIPPED.glob("*.pt")}
    path = shipped.get(name_or_run, Path(name_or_run, IN_RUN))
    try:
        stored = torch.load(path)
        model = name_or_run if name_or_run in shipped else str(path.with_name("model.onnx"))
        return Start(model, Description(**stored["description"]), stored["tensors"])
    except (OSError, RuntimeError, EOFError, LookupError, TypeError, pickle.UnpicklingError) as error:
        raise HairlineError(
            f"{name_or_run}: training can start from the folder of a finished run, or from: {', '.join(shipped)}"
        ) from error
