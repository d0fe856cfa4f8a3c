"""What Hairline's files are called."""

MASK_SUFFIX, OVERLAY_SUFFIX, BESIDE_SUFFIX = ".mask.png", ".overlay.png", ".side-by-side.png"
RECORD_SUFFIX, DRAWING_SUFFIX = ".json", ".dxf"
CHANGE_MAP, COMPARISON, REPORT = "change.png", "comparison.json", "report.pdf"
