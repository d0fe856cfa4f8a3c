"""Where things lie on the scale card. Cards are kept for years: this must never change under the same marker ids."""

import cv2

CARD_MM = (85.6, 53.98)
RULER_MM = 70
MARKER_MM = 16.0
# Each marker's upper left corner, by its id.
MARKERS = {200 + 4 * row + column: (3.0 + 21.2 * column, 3.0 + 32.0 * row) for row in range(2) for column in range(4)}
DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)
