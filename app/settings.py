"""The inspector's choices, kept from one start of the app to the next."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from app.export.files import write_whole
from app.measurement.grades import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from app.wording import Unit

OWN_LIMIT = "own"
_FORMAT = 1


@dataclass(frozen=True)
class Settings:
    unit: Unit = "mm"
    scheme_name: str = DEFAULT_SCHEME  # or OWN_LIMIT
    own_limit_mm: float = 0.3
    model: str = "default"
    provider: str = "auto"
    inspector: str = ""  # the name on reports

    @property
    def scheme(self) -> Scheme:
        return own_scheme(self.own_limit_mm) if self.scheme_name == OWN_LIMIT else SCHEMES[self.scheme_name]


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
    write_whole(_path(), json.dumps({"format": _FORMAT, **asdict(settings)}, indent=2).encode())


def data_folder() -> Path:
    return Path(os.environ.get("FLET_APP_STORAGE_DATA") or platformdirs.user_data_dir("Hairline", appauthor=False))


def _path() -> Path:
    return data_folder() / "settings.json"
