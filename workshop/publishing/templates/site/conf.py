"""Sphinx's settings. `workshop site` copies this file beside the pages that it generates."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path.cwd()))
project = html_title = json.loads(Path("settings.json").read_text())["title"]
extensions = ["myst_nb", "sphinx_design", "sphinx-mathjax-offline", "passages"]
exclude_patterns = ["_extra"]  # an assignment may be called "extra" or "static"
templates_path = ["_layouts"]
highlight_language = "none"

nb_execution_mode = "off"
# Markdown means what it means in Jupyter, where `#The-task` leads to the heading "The task".
myst_enable_extensions = ["amsmath", "attrs_block", "colon_fence", "dollarmath", "html_image"]
myst_enable_extensions += ["strikethrough"]
myst_disable_syntax = ["front_matter", "myst_block_break", "myst_line_comment", "myst_target"]
myst_heading_anchors = 6
myst_heading_slug_func = "passages.jupyter_anchor"
myst_dmath_double_inline = True
# Notebooks that read well in Jupyter often skip a level of heading, or use IPython's % lines.
suppress_warnings = [
    "myst.header",
    "myst.strikethrough",
    "config.cache",
    "misc.highlighting_failure",
]

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
    "search_bar_text": "Search the course",
    "use_fullscreen_button": False,
}
html_context = {"default_mode": "auto"}
html_static_path = ["_static"]
html_css_files = ["course.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("page.js", "sliders.js")]
html_favicon = "_static/icon.svg"
html_extra_path = ["_extra"]
html_copy_source = False
html_use_index = False
