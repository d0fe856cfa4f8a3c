"""An inspection's mask as a PNG file."""

import io

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from app.encoding import as_png
from app.inspection import Inspection

CORRECTED = "Corrected by the inspector"


def mask_png(inspection: Inspection) -> bytes:
    """White is crack. A correction is noted in the file's comment, and never in its pixels."""
    if not inspection.correction_count:
        # Three times as fast as Pillow, but it cannot write a comment.
        return as_png(inspection.mask)
    notes, file = PngInfo(), io.BytesIO()
    notes.add_text("Comment", CORRECTED)
    Image.fromarray(inspection.mask).save(file, "PNG", pnginfo=notes, compress_level=1)
    return file.getvalue()
