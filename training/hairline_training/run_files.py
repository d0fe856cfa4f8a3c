"""The names of the files in a run's folder."""

from pathlib import Path

MODEL = "model.onnx"
UNFILTERED = "unfiltered.onnx"
WEIGHTS = "weights.pt"
AREAS_RUN = "areas"  # the folder of the run that follows one on cracks
STATE = "checkpoint.pt"


def checkpoint_at(run: Path, step: int) -> Path:
    return run / "checkpoints" / f"step-{step:07}.onnx"


def checkpoints_of(run: Path) -> dict[int, Path]:
    paths = sorted(run.glob(f"checkpoints/step-{'[0-9]' * 7}.onnx"))
    return {int(path.stem.removeprefix("step-")): path for path in paths}
