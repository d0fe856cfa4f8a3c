"""The one door to onnxruntime."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from hairline.core.errors import HairlineError

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"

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


type Session = onnxruntime.InferenceSession


class NoModelError(HairlineError):
    """The fault lies in the file, and not in the processor."""


def has_cuda() -> bool:
    """Whether this onnxruntime was built with it."""
    return CUDA in onnxruntime.get_available_providers()


def start(file: bytes, provider: str) -> Session:
    if provider == CUDA:
        # It prints what it cannot load, and standard output may be a script's JSON.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Its own log would repeat, in C++ terms, what the errors here say in plain ones.
    options.log_severity_level = _ONLY_FATAL
    # It would set memory aside anew for each size of tile.
    options.enable_mem_pattern = False
    # Tiles at a photo's edges come in many sizes, and cuDNN's default searches longer for each.
    settings = {"cudnn_conv_algo_search": "HEURISTIC"} if provider == CUDA else {}
    return onnxruntime.InferenceSession(file, options, [(provider, settings)], enable_fallback=False)
