"""The course website. `kernel`, `stills`, `frames` and `recording` run in a notebook's kernel."""

# The kinds of output that such a kernel sends to `outputs`.
FIGURE = "application/vnd.workshop.figure+json"
CONCEPT = "application/vnd.workshop.concept+json"
# The class of words, and the gid of titles, that the website leaves out.
NOTEBOOK_ONLY = "notebook-only"
