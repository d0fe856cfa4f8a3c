"""Model files, and the processor that they run on."""

import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from hairline.core.arrays import Pixels, Probability
from hairline.core.errors import HairlineError, cause_of
from hairline.core.folders import MODELS
from hairline.detection.area_model import AREA_KEY, AreaModel
from hairline.detection.description import FLOAT_GRAPH_KEY, Description
from hairline.detection.session import CPU, CUDA, NoModelError, Session, has_cuda, start

# Each tile in flight holds about 20 MB.
_MOST_TILES_AT_ONCE = 8
SHIPPED_AREAS = "defects"


@dataclass(frozen=True)
class Model:
    name: str
    description: Description
    processor: str  # "CUDA" or "CPU"
    cuda_failure: str | None  # why CUDA, although installed, gave way to the CPU
    file: bytes = field(repr=False)
    _session: Session
    areas: AreaModel | None = None  # None for cracks only

    @property
    def tiles_at_once(self) -> int:
        """One tile a core scales better than all cores on one tile."""
        return 2 if self.processor == "CUDA" else min(cv2.getNumberOfCPUs(), _MOST_TILES_AT_ONCE)

    @property
    def float_graph(self) -> bytes:
        """The file itself, unless that is in int8 and holds one."""
        return b64decode(self._session.get_modelmeta().custom_metadata_map.get(FLOAT_GRAPH_KEY, "")) or self.file

    def predict(self, tile: Pixels) -> Probability:
        return self._session.run(None, {"photo": tile[None]})[0][0]


def shipped_models() -> dict[str, Path]:
    """Those of cracks, the default first."""
    paths = sorted(MODELS.glob("*.onnx"), key=lambda path: (path.stem != "default", path))
    return {path.stem: path for path in paths if path.stem != SHIPPED_AREAS}


def load_model(name_or_file: str = "default", provider: str = "auto", areas: str | None = SHIPPED_AREAS) -> Model:
    """A model of cracks with one of areas. One of areas that is given in its place goes with the default."""
    with _errors_of(name_or_file):
        file, name = _read(name_or_file)
        if _is_of_areas(file):
            return load_model("default", provider, areas and name_or_file)
        model = model_from(file, name, provider)
    return replace(model, areas=load_area_model(areas) if areas else None)


def load_area_model(name_or_file: str) -> AreaModel:
    with _errors_of(name_or_file):
        file, name = _read(name_or_file)
        model = AreaModel(name, file)
        if name_or_file != SHIPPED_AREAS and not model.description.kinds:
            raise NoModelError("it names no kind of area")
    return model


def finds_areas(name_or_file: str) -> bool:
    with _errors_of(name_or_file):
        return _is_of_areas(_read(name_or_file)[0])


def _is_of_areas(file: bytes) -> bool:
    return AREA_KEY.encode() in file


def _read(name_or_file: str) -> tuple[bytes, str]:
    """With the name that results give it."""
    shipped = shipped_models() | {SHIPPED_AREAS: MODELS / f"{SHIPPED_AREAS}.onnx"}
    path = shipped.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise NoModelError(f"neither a model's file nor one of: {', '.join(shipped)}")
    return path.read_bytes(), name_or_file if name_or_file in shipped else path.name


@contextmanager
def _errors_of(name_or_file: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HairlineError(f"{name_or_file}: {cause_of(error)}") from error
    except NoModelError as error:
        raise HairlineError(f"{name_or_file}: {error}") from error


def model_from(file: bytes, name: str, provider: str) -> Model:
    try:
        session = start(file, CPU)
        description = Description.from_metadata(session.get_modelmeta().custom_metadata_map)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise NoModelError(error if isinstance(error, HairlineError) else "not a readable ONNX model") from error

    on_cpu = Model(name, description, "CPU", None, file, session)
    if provider == "cpu" or (provider == "auto" and not has_cuda()):
        return on_cpu
    try:
        on_cuda = _on_cuda(on_cpu)
        return on_cuda if provider == "cuda" else min(on_cuda, on_cpu, key=_seconds_a_tile)
    except Exception as error:
        cause = f"CUDA cannot start: {' '.join(str(error).split())}"
        if provider == "cuda":
            raise HairlineError(cause) from error
        return replace(on_cpu, cuda_failure=cause)


def _on_cuda(on_cpu: Model) -> Model:
    """Being listed does not mean that CUDA starts, nor starting that it computes: so try a tile."""
    if not has_cuda():
        raise HairlineError("this onnxruntime is the CPU build; install onnxruntime-gpu in its place")
    session = start(on_cpu.float_graph, CUDA)
    if CUDA not in session.get_providers():
        raise HairlineError("the NVIDIA driver, CUDA or cuDNN is missing or of another version")
    model = replace(on_cpu, processor="CUDA", _session=session)
    model.predict(np.zeros((model.description.size_multiple_px,) * 2 + (3,), np.uint8))
    return model


def _seconds_a_tile(model: Model) -> float:
    """With every core at work. The first tile of a size also sets it up, and does not count."""
    side_px = model.description.tile_px - model.description.tile_px % model.description.size_multiple_px
    tile = np.zeros((side_px, side_px, 3), np.uint8)
    model.predict(tile)
    began = time.perf_counter()
    model.predict(tile)
    return (time.perf_counter() - began) / (model.tiles_at_once if model.processor == "CPU" else 1)
