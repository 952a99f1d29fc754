"""A figure as two pictures: as its author drew it, and laid out again for a phone."""

import base64
import copy
import io
import warnings
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from PIL import Image

from workshop.publishing.site import NOTEBOOK_ONLY

PHONE_INCHES = 4.0
PANEL_INCHES = 3.1
LEGEND_ROW_INCHES = 0.22


def stills(figure: Figure, keep_titles: bool) -> dict[str, Any]:
    figure = copy.deepcopy(figure)  # the notebook may go on with its own
    drop_titles(figure, keep_titles)
    wide = picture(figure, dpi=140)
    lay_out_for_phone(figure)
    return {"wide": wide, "narrow": picture(figure, dpi=190)}


def drop_titles(figure: Figure, keep_titles: bool) -> None:
    """Leave out those that are only for notebooks, and the rest too unless they are to be kept."""
    for title in (title for ax in figure.axes for title in titles_of(ax)):
        if title.get_gid() == NOTEBOOK_ONLY or not keep_titles:
            title.set_text("")
    if figure.get_suptitle() and not keep_titles:
        figure.suptitle("")


def titles_of(ax: Axes) -> list[Text]:
    """Return the left, the middle and the right one."""
    others = set(ax.texts)
    return [each for each in ax.get_children() if isinstance(each, Text) and each not in others]


def picture(figure: Figure, dpi: int) -> dict[str, Any]:
    """Return a small PNG, with the size at which to show it."""
    drawn, packed = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(drawn, format="tiff", dpi=dpi, facecolor="white", bbox_inches="tight")
    image = Image.open(drawn).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(packed, "png")
    width, height = (round(pixels * 100 / dpi) for pixels in image.size)
    return {"png": base64.b64encode(packed.getvalue()).decode(), "width": width, "height": height}


def lay_out_for_phone(figure: Figure) -> None:
    """Keep the size of the letters, stack the panels, and put each legend below its panel."""
    places = {ax: spec for ax in figure.axes if (spec := ax.get_subplotspec())}
    panels = list(dict.fromkeys(places.values()))  # twin axes share one
    width, height = figure.get_size_inches()
    # A colour bar, or a panel that spans several others, belongs where its author put it.
    is_grid = all(s.num1 == s.num2 and s.get_topmost_subplotspec() == s for s in panels)
    if not (panels and is_grid) or len(places) < len(figure.axes):
        figure.set_size_inches(PHONE_INCHES, max(PANEL_INCHES, height * PHONE_INCHES / width))
        figure.set_layout_engine(figure.get_layout_engine() or "tight")
    else:
        rows = figure.add_gridspec(len(panels), 1)
        height = min(height, PANEL_INCHES) * len(panels)
        for ax, place in places.items():
            ax.set_subplotspec(rows[panels.index(place)])
            if len(panels) > 1:  # they can no longer read a neighbour's scale
                ax.xaxis.set_tick_params(labelbottom=True)
                ax.yaxis.set_tick_params(labelleft=ax.yaxis.get_label_position() == "left")
            if legend := ax.get_legend():
                labels = ax.xaxis.get_tightbbox() or ax.bbox
                inches = min(0, labels.y0 - ax.bbox.y0) / figure.dpi
                below = ax.transAxes + ScaledTranslation(0, inches, figure.dpi_scale_trans)
                legend.set_loc("upper center")
                legend.set_bbox_to_anchor((0.5, 0), below)
                height += LEGEND_ROW_INCHES * len(legend.get_texts())
        figure.set_size_inches(PHONE_INCHES, height)
        figure.set_layout_engine("constrained", hspace=0.06)
    for title in [*figure.texts, *(title for ax in figure.axes for title in titles_of(ax))]:
        title.set(fontsize=11, wrap=True)
