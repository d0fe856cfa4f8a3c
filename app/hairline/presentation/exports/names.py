"""What Hairline's files are called."""

import re

MASK_SUFFIX, OVERLAY_SUFFIX, BESIDE_SUFFIX = ".mask.png", ".overlay.png", ".side-by-side.png"
RECORD_SUFFIX, DRAWING_SUFFIX = ".json", ".dxf"
CHANGE_MAP, COMPARISON = "change.png", "comparison.json"
REPORT, WORD_REPORT, QUANTITIES = "report.pdf", "report.docx", "quantities.xlsx"
MAP, CRACK_LINES = "map.json", "cracks.geojson"
SURFACE_PICTURE, SURFACE_DRAWING = "surface-{}.jpg", "surface-{}.dxf"
LEDGER = ".hairline-survey"
SURFACE_CHANGES = "surface-{}.changes.jpg"
SURFACE_COMPARISON = "surface-{}.comparison.json"
AREAS_SUFFIX, AREA_OUTLINES = ".defects.png", "defects.geojson"
# With the number that a file gets where the user has one of its name.
MAP_PICTURE = re.compile(SURFACE_PICTURE.format(r"[\d-]+(\.changes[\d-]*)?"))
MAP_STEM = re.compile(r"map|surface-\d+")
