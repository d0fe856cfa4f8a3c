import numpy as np
import pytest
from PIL import Image

from hairline.core.errors import HairlineError
from hairline.inspection.corrections import Region
from hairline.library.library import Library
from hairline.survey.data_set import export_data_set
from hairline_training.cli import main
from hairline_training.data.folders import find_labelled
from tests.visits import LOWER, UPPER, keep, visit
from tests.walls import jagged, save, wall

PIXELS, MASK = wall([jagged((10, 40), (150, 80), 5)], (160, 120))


def with_palette(mask):
    image = Image.fromarray(mask // 255)
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


FORMS = {
    "a.png": lambda mask: Image.fromarray(mask // 255),
    "A_mask.png": lambda mask: Image.fromarray(255 - mask),
    "a.mask.png": with_palette,
    "a.tif": lambda mask: Image.fromarray((mask // 255).astype(np.uint16)),
    "a.bmp": lambda mask: Image.fromarray(np.where(mask[..., None], (255, 0, 0), 255).astype(np.uint8)),
    "a.jpg": Image.fromarray,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_mask_is_the_same_however_it_was_saved(tmp_path, name):
    save(tmp_path / "images/a.jpg", PIXELS)
    (tmp_path / "masks").mkdir()
    FORMS[name](MASK).save(tmp_path / "masks" / name)
    (photo,) = find_labelled([tmp_path], "train")
    assert np.array_equal(photo.read()[1], MASK)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train/images/b.png": PIXELS}, "photos with no mask: b.png"),
        ({"train/masks/c.png": MASK}, "masks with no photo: c.png"),
        ({"train/images/a.jpg": PIXELS}, "several files share: a.png"),
        (
            {"val/images/v.png": PIXELS, "val/masks/v.png": MASK.T},
            "v.png is 120 x 160 px, but its upright photo is 160",
        ),
        ({"train/masks/a.png": 0 * MASK}, "no mask in --data marks a crack"),
    ],
)
def test_a_faulty_set_is_named_before_training_starts(tmp_path, capsys, files, cause):
    for name, pixels in ({"train/images/a.png": PIXELS, "train/masks/a.png": MASK} | files).items():
        save(tmp_path / name, pixels)
    assert main(["fit", "default", "--data", str(tmp_path), "--out", str(tmp_path / "run")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_library_gives_its_corrected_and_checked_visits_with_each_spot_on_one_side(tmp_path):
    library, out, whole = Library(tmp_path / "library"), tmp_path / "mine", visit([UPPER, LOWER])
    keep(library, visit([LOWER]), spot="Unchecked")
    with pytest.raises(HairlineError, match="no visit"):
        export_data_set(library, [], out)
    keep(library, whole, spot="Checked", is_checked=True)
    keep(library, whole.with_corrections([Region(np.array([(50.0, 100), (400, 300)]))]), spot="Cropped")
    assert export_data_set(library, [], out) == {"train": 1, "val": 1}
    (checked,), (cropped,) = (find_labelled([out], split) for split in ("train", "val"))
    assert np.array_equal(checked.read()[1], whole.mask)
    assert np.array_equal(cropped.read()[0], whole.photo.pixels[100:300, 50:400])
    assert np.array_equal(cropped.read()[1], whole.mask[100:300, 50:400])
    with pytest.raises(HairlineError, match="empty folder"):
        export_data_set(library, [], out)
