"""Making a new course folder."""

from pathlib import Path

from workshop import STARTER, WorkshopError
from workshop.files import files_in, write

SINGLE_FILES = ["nbgrader_config.py", ".gitignore", ".github/workflows/site.yml"]


def init(folder: Path) -> None:
    """Copy the notebooks and the settings into `folder`. Nothing is ever overwritten."""
    files = {f"notebooks/{name}": data for name, data in files_in(STARTER / "notebooks").items()}
    files |= {name: (STARTER / name).read_bytes() for name in SINGLE_FILES}
    if taken := [name for name in files if (folder / name).exists()]:
        raise WorkshopError(
            f"{folder} already has {taken[0]}. Nothing was written: choose a new folder."
        )
    for name, data in files.items():
        write(folder / name, data)
