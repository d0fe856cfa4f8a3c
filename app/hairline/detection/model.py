"""The one door to onnxruntime."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from hairline.core.arrays import Pixels, Probability
from hairline.core.errors import HairlineError, cause_of
from hairline.core.folders import MODELS
from hairline.detection.description import Description

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
# Each tile in flight holds about 20 MB.
_MOST_TILES_AT_ONCE = 8

_ONLY_FATAL = 4


@contextmanager
def _telemetry_off() -> Iterator[None]:
    """Sets the variable that onnxruntime reads as it starts, and leaves the environment as it was."""
    name = "ORT_DISABLE_TELEMETRY"
    before, os.environ[name] = os.environ.get(name), "1"
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})


# onnxruntime reports to Microsoft from the moment it is imported.
with _telemetry_off():
    import onnxruntime

    onnxruntime.disable_telemetry_events()


class _NoModelError(HairlineError):
    """The fault lies in the file, and not in the processor."""


@dataclass(frozen=True)
class Model:
    name: str
    description: Description
    processor: str  # "CUDA" or "CPU"
    cuda_failure: str | None  # why CUDA, although installed, gave way to the CPU
    file: bytes = field(repr=False)
    _session: onnxruntime.InferenceSession

    @property
    def tiles_at_once(self) -> int:
        """One tile a core scales better than all cores on one tile."""
        return 2 if self.processor == "CUDA" else min(cv2.getNumberOfCPUs(), _MOST_TILES_AT_ONCE)

    def predict(self, tile: Pixels) -> Probability:
        return self._session.run(None, {"photo": tile[None]})[0][0]


def shipped_models() -> dict[str, Path]:
    """The default first."""
    return {path.stem: path for path in sorted(MODELS.glob("*.onnx"), key=lambda path: (path.stem != "default", path))}


def load_model(name_or_file: str = "default", provider: str = "auto") -> Model:
    shipped = shipped_models()
    path = shipped.get(name_or_file, Path(name_or_file))
    name = name_or_file if name_or_file in shipped else path.name
    if not path.is_file():
        raise HairlineError(f"{name_or_file}: neither a model's file nor one of: {', '.join(shipped)}")
    try:
        return model_from(path.read_bytes(), name, provider)
    except OSError as error:
        raise HairlineError(f"{name_or_file}: {cause_of(error)}") from error
    except _NoModelError as error:
        raise HairlineError(f"{name_or_file}: {error}") from error


def model_from(file: bytes, name: str, provider: str) -> Model:
    try:
        session = _start(file, _CPU)
        description = Description.from_metadata(session.get_modelmeta().custom_metadata_map)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise _NoModelError(error if isinstance(error, HairlineError) else "not a readable ONNX model") from error

    on_cpu = Model(name, description, "CPU", None, file, session)
    if provider == "cpu" or (provider == "auto" and _CUDA not in onnxruntime.get_available_providers()):
        return on_cpu
    try:
        return _on_cuda(on_cpu)
    except Exception as error:
        cause = f"CUDA cannot start: {' '.join(str(error).split())}"
        if provider == "cuda":
            raise HairlineError(cause) from error
        return replace(on_cpu, cuda_failure=cause)


def _on_cuda(on_cpu: Model) -> Model:
    """Being listed does not mean that CUDA starts, nor starting that it computes: so try a tile."""
    if _CUDA not in onnxruntime.get_available_providers():
        raise HairlineError("this onnxruntime is the CPU build; install onnxruntime-gpu in its place")
    # It prints what it cannot load, and standard output may be a script's JSON.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
    session = _start(on_cpu.file, _CUDA)
    if _CUDA not in session.get_providers():
        raise HairlineError("the NVIDIA driver, CUDA or cuDNN is missing or of another version")
    model = replace(on_cpu, processor="CUDA", _session=session)
    model.predict(np.zeros((model.description.size_multiple_px,) * 2 + (3,), np.uint8))
    return model


def _start(file: bytes, provider: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Its own log would repeat, in C++ terms, what the errors here say in plain ones.
    options.log_severity_level = _ONLY_FATAL
    # It would set memory aside anew for each size of tile.
    options.enable_mem_pattern = False
    # Tiles at a photo's edges come in many sizes, and cuDNN's default searches longer for each.
    settings = {"cudnn_conv_algo_search": "HEURISTIC"} if provider == _CUDA else {}
    return onnxruntime.InferenceSession(file, options, [(provider, settings)], enable_fallback=False)
