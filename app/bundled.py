"""Where the files that ship with Hairline lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout or a phone's bundle, beside it.
_ROOT = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
ASSETS = _ROOT / "assets"
FONTS = ASSETS / "fonts"
SAMPLE_PHOTO = ASSETS / "sample.jpg"
