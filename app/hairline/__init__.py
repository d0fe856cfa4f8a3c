"""Hairline: finds and measures cracks in photos, offline."""

import os

__version__ = "0.2.0"

# onnxruntime reports to Microsoft from the moment it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
