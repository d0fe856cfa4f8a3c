"""Model files that the inspector has added to the app."""

import hashlib
from pathlib import Path

from app.detection.model import load_model
from app.errors import HairlineError
from app.export.files import write_whole
from app.settings import data_folder


def own_models() -> dict[str, str]:
    """Each one's file, and its name."""
    return {str(path): path.stem for path in sorted((data_folder() / "models").glob("*.onnx"))}


def add_model(path: Path) -> str:
    """Keeps a copy, so that the run's folder may go. Every run's file has one name, so the copy gets its own."""
    try:
        recipe = load_model(str(path), "cpu").description.recipe
    except HairlineError as error:
        raise HairlineError(str(error).removeprefix(f"{path}: ")) from error
    content = path.read_bytes()
    stem = "".join(each for each in recipe[:40] if each.isalnum() or each == "-") or "model"
    copy = data_folder() / "models" / f"{stem}-{hashlib.sha256(content).hexdigest()[:6]}.onnx"
    write_whole(copy, content)
    return str(copy)
