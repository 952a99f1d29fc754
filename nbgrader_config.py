"""The course's settings. Both `workshop` and the stock `nbgrader` commands read this file."""

from workshop.settings import plug_in

c = get_config()  # noqa: F821

c.CourseDirectory.source_directory = "notebooks"
# These two reach students inside each notebook's set-up cell, so they aren't copied beside it.
c.CourseDirectory.ignore.extend(["questions.py", "ride_histogram.json"])
# nbgrader's own stub raises, which would stop Run All.
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE\npass"}

c.Execute.timeout = 30  # seconds of CPU time for one cell or check
c.Workshop.memory_mb = 2048  # for one student's notebook

c.Workshop.title = "Parametric estimation with New York taxis"
# For "Open in Colab": the public GitHub folder that holds a copy of release/.
# c.Workshop.student_versions = "https://github.com/OWNER/REPOSITORY/tree/main"

plug_in(c)
