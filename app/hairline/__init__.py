"""Hairline finds and measures cracks in photos, offline.

>>> import hairline
>>> hairline.inspect("pier.jpg", mm_per_px=0.08)
<pier.jpg: 2 cracks, 412 mm in all, widest 0.42 mm: over the 0.30 mm limit>
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hairline.core.errors import HairlineError

__version__ = "0.2.0"
__all__ = ["ComparisonResult", "HairlineError", "InspectionResult", "compare", "inspect"]

if TYPE_CHECKING:
    from hairline.api import ComparisonResult, InspectionResult, compare, inspect
else:

    def __getattr__(name: str) -> object:
        """The API is imported at its first use, so that each command loads only the libraries that it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'hairline' has no attribute '{name}'")
        return getattr(import_module("hairline.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
