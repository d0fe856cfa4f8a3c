"""The inspector's settings and own models, kept from one start of the app to the next."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.core.folders import data_folder
from hairline.detection.model import SHIPPED_AREAS, finds_areas, load_area_model, load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from hairline.job.details import JobDetails
from hairline.measurement.defects import AREA_KINDS, Kind, kind_called
from hairline.presentation.wording import Unit

OWN_LIMIT, CRACKS_ONLY = "own", "none"
_FORMAT = 1
_FOLDERS = {"model": "models", "area_model": "models/areas"}


@dataclass(frozen=True)
class Settings:
    unit: Unit = "mm"
    scheme_name: str = DEFAULT_SCHEME  # or OWN_LIMIT
    own_limit_mm: float = 0.3
    model: str = "default"
    area_model: str = SHIPPED_AREAS  # or CRACKS_ONLY
    provider: str = "auto"
    bands_mm: tuple[float, ...] = ()  # in place of the scheme's limits, for quantities
    # What a new job's details begin with.
    inspector: str = ""
    firm: str = ""
    logo: str = field(default="", repr=False)
    own_kinds: tuple[str, ...] = ()  # of areas

    @property
    def areas(self) -> str | None:
        """As `load_model` takes it."""
        return None if self.area_model == CRACKS_ONLY else self.area_model

    @property
    def scheme(self) -> Scheme:
        scheme = own_scheme(self.own_limit_mm) if self.scheme_name == OWN_LIMIT else SCHEMES[self.scheme_name]
        return scheme.with_bands(self.bands_mm)

    @property
    def area_kinds(self) -> list[Kind]:
        return [*AREA_KINDS, *map(kind_called, self.own_kinds)]

    def with_the_firm(self, job: JobDetails) -> JobDetails:
        """A job that names a firm keeps its own, and so never gets another firm's logo."""
        job = replace(job, inspector=job.inspector or self.inspector)
        return job if job.firm or job.logo else replace(job, firm=self.firm, logo=self.logo)


def load_settings() -> Settings:
    """The defaults where none are stored, or what is stored is damaged."""
    try:
        stored = json.loads(_path().read_bytes())
        settings = Settings(
            **{name: type(default)(stored.get(name, default)) for name, default in asdict(Settings()).items()}
        )
    except (OSError, ValueError, TypeError, AttributeError):
        return Settings()
    return settings if settings.scheme_name in (*SCHEMES, OWN_LIMIT) and settings.unit in ("mm", "in") else Settings()


def save_settings(settings: Settings) -> None:
    atomic_write(_path(), json.dumps({"format": _FORMAT, **asdict(settings)}, indent=2).encode())


def _path() -> Path:
    return data_folder() / "settings.json"


def own_models(setting: str) -> dict[str, str]:
    """Each one's file, and its name."""
    return {str(path): path.stem for path in sorted((data_folder() / _FOLDERS[setting]).glob("*.onnx"))}


def add_model(path: Path) -> dict[str, str]:
    """Keeps a copy, so that the run's folder may go, and gives the setting that uses it.

    Every run's file has one name, so the copy gets its own.
    """
    try:
        setting = "area_model" if finds_areas(str(path)) else "model"
        recipe = (load_model(str(path), "cpu") if setting == "model" else load_area_model(str(path))).description.recipe
    except HairlineError as error:
        raise HairlineError(str(error).removeprefix(f"{path}: ")) from error
    content = path.read_bytes()
    stem = "".join(each for each in recipe[:40] if each.isalnum() or each == "-") or "model"
    copy = data_folder() / _FOLDERS[setting] / f"{stem}-{hashlib.sha256(content).hexdigest()[:6]}.onnx"
    atomic_write(copy, content)
    return {setting: str(copy)}
