"""Works on photos here, or on the user's own Dask cluster, whose workers need Hairline and no shared disk."""

import operator
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Protocol

from hairline import __version__
from hairline.core.arrays import Mask
from hairline.core.errors import HairlineError
from hairline.detection.area_model import AreaModel
from hairline.detection.model import Model, model_from
from hairline.imaging.photo import read_original
from hairline.inspection.corrections import Correction
from hairline.storage.results import StoredInspection
from hairline.survey.survey import PHOTOS_AT_ONCE, examine

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
# A cluster that has lost its last worker is given this long to start another.
_RESTART_SECONDS = 10
# One photo travels while another is examined.
_PHOTOS_A_WORKER = 2
_NO_WORKER = "the cluster has no worker left"


@lru_cache(maxsize=1)
def _model_from(file: bytes, areas: bytes | None, name: str, provider: str) -> Model:
    return replace(model_from(file, name, provider), areas=AreaModel("", areas) if areas else None)


class Runner(Protocol):
    def __call__[**P, T](self, work: Callable[P, T], /, *arguments: P.args, **keywords: P.kwargs) -> T: ...


@dataclass(frozen=True)
class Workers:
    """Where the work on each photo is done."""

    run: Runner
    examine: Callable[[Path, tuple[Correction, ...], bytes | None], StoredInspection]  # with the content, if at hand
    at_once: int  # so many photos keep them busy
    give_up: Callable[[], None] = lambda: None  # ends every wait for a worker

    @classmethod
    def here(cls, finder: Model | Mask) -> "Workers":
        return cls(operator.call, partial(examine, finder), PHOTOS_AT_ONCE)


@contextmanager
def cluster(address: str, model: Model, provider: str) -> Iterator[Workers]:
    """Dask gives a lost worker's photo to another."""
    if not find_spec("distributed"):
        raise HairlineError('--scheduler needs the extra "cluster": in a checkout, pip install ".[cluster]"')
    import dask
    from distributed import Client, KilledWorker

    given_up = Event()

    def examine_there(path: Path, corrections: tuple[Correction, ...], content: bytes | None) -> StoredInspection:
        given = (
            model.file,
            model.areas.file if model.areas else None,
            model.name,
            provider,
            path.name,
            corrections,
            content or read_original(path),
        )
        return run(_examine_here, __version__, *given)

    def run[**P, T](work: Callable[P, T], /, *arguments: P.args, **keywords: P.kwargs) -> T:
        if given_up.is_set():
            raise HairlineError(_NO_WORKER)
        try:
            future, staffed_at = client.submit(work, *arguments, **keywords, pure=False), time.monotonic()
            while not given_up.is_set():
                with suppress(TimeoutError):
                    return future.result(_POLL_SECONDS)
                if client.nthreads():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > _RESTART_SECONDS:
                    given_up.set()
            raise HairlineError(_NO_WORKER)
        except KilledWorker as error:
            raise HairlineError("every worker that took this photo died; they may lack memory") from error
        except (CancelledError, OSError) as error:
            raise HairlineError("the connection to the cluster was lost") from error

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HairlineError(f"no Dask scheduler answers at {address}") from error
    # A photo is meant to travel inside its task, and Dask would warn of each.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
        if not (workers := len(client.nthreads())):
            raise HairlineError(f"the cluster at {address} has no worker")
        yield Workers(run, examine_there, _PHOTOS_A_WORKER * workers, given_up.set)


def _examine_here(
    version: str,
    file: bytes,
    areas: bytes | None,
    name: str,
    provider: str,
    photo: str,
    corrections: tuple[Correction, ...],
    content: bytes,
) -> StoredInspection:
    if version != __version__:
        raise HairlineError(f"a worker has Hairline {__version__}, and this machine {version}")
    return examine(_model_from(file, areas, name, provider), Path(photo), corrections, content)
