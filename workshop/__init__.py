"""The instructor's command. Students never get this package."""

from pathlib import Path

_packaged = Path(__file__).parent / "starter"
# The course that `workshop init` copies: inside an installed wheel, or else the checkout itself.
STARTER = _packaged if _packaged.exists() else Path(__file__).parent.parent
HELPERS = Path(__file__).parent.parent / "helpers"


class WorkshopError(Exception):
    """A problem that the instructor can mend. The message names the cause and the next step."""
