"""Examines photos on the user's own Dask cluster. Its workers need Hairline, and no shared disk."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from app import __version__
from app.corrections import Correction
from app.detection.model import Model, model_from
from app.errors import HairlineError
from app.photo import read_original
from app.survey.examining import Examined, Examiner, examine

_CONNECT_SECONDS = 10
# One photo travels while another is examined.
_PHOTOS_A_WORKER = 2

_model_from = lru_cache(maxsize=1)(model_from)


@contextmanager
def cluster(address: str, model: Model, provider: str) -> Iterator[tuple[Examiner, int]]:
    """Its examiner, and how many photos keep it busy. Dask gives a lost worker's photo to another."""
    if not find_spec("distributed"):
        raise HairlineError('--scheduler needs the extra "cluster": in a checkout, pip install ".[cluster]"')
    import dask
    from distributed import Client, KilledWorker

    def examine_there(path: Path, corrections: tuple[Correction, ...]) -> Examined:
        if not client.nthreads():
            raise HairlineError("the cluster has no worker")
        given = model.file, model.name, provider, path.name, corrections, read_original(path)
        try:
            return client.submit(_examine_here, __version__, *given, pure=False).result()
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
        yield examine_there, _PHOTOS_A_WORKER * workers


def _examine_here(
    version: str, file: bytes, name: str, provider: str, photo: str, corrections: tuple[Correction, ...], content: bytes
) -> Examined:
    if version != __version__:
        raise HairlineError(f"a worker has Hairline {__version__}, and this machine {version}")
    return examine(_model_from(file, name, provider), Path(photo), corrections, content)
