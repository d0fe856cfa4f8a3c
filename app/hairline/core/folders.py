"""Where the files that ship with Hairline lie, and where it keeps the user's."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
# A wheel holds these folders inside the package; a checkout or a phone's bundle, at its top.
_ROOT = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1]

MODELS = _ROOT / "models"
ASSETS = _ROOT / "assets"
FONTS = ASSETS / "fonts"
CJK_FONT = FONTS / "DroidSansFallback.ttf"
SAMPLE_PHOTO = ASSETS / "sample.jpg"


def data_folder() -> Path:
    """Holds the settings, the library, the app's surveys and the drafts."""
    return Path(os.environ.get("FLET_APP_STORAGE_DATA") or platformdirs.user_data_dir("Hairline", appauthor=False))
