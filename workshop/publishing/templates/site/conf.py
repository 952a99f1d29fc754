"""Sphinx's settings. `workshop site` copies this file beside the pages that it generates."""

import json
from pathlib import Path

project = html_title = json.loads(Path("settings.json").read_text())["title"]
extensions = ["myst_nb", "sphinx_design", "sphinx-mathjax-offline"]
exclude_patterns = ["extra"]

nb_execution_mode = "off"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
myst_enable_extensions = ["amsmath", "attrs_block", "colon_fence", "dollarmath", "html_image"]
myst_dmath_double_inline = True
# Notebooks that read well in Jupyter often skip a level of heading, or use IPython's % lines.
suppress_warnings = ["myst.header", "misc.highlighting_failure"]

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
}
html_context = {"default_mode": "auto"}
html_static_path = ["static"]
html_css_files = ["course.css"]
html_favicon = "static/icon.svg"
html_extra_path = ["extra"]
html_copy_source = False
html_use_index = False
