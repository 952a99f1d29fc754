"""What the workshop adds to nbgrader's configuration."""

from traitlets.config import Config


def plug_in(c: Config) -> None:
    """Make the stock nbgrader commands release, solve and render as `workshop` does."""
    if c.Workshop.get("plugged_in"):
        return
    c.Workshop.plugged_in = True

    c.GenerateAssignment.preprocessors.insert(0, "workshop.course.set_up_cell.AddSetUpCell")
    c.GenerateAssignment.preprocessors.append("workshop.course.hooks.DropLeftovers")
    c.GenerateAssignment.preprocessors.append("workshop.course.hooks.StubInStrings")
    c.GenerateSolution.preprocessors.insert(0, "nbgrader.preprocessors.ClearHiddenTests")
    c.GenerateFeedback.preprocessors.append("workshop.course.hooks.HideHiddenTests")
    # Our marking guides stand beside the model answers, and not only in task cells.
    c.ClearMarkScheme.enforce_metadata = False

    # The formgrader's pages, and stock feedback.
    c.HTMLExporter.filters = {"markdown2html": "workshop.markup.safe_html.to_html"}
    c.HTMLExporter.preprocessors = ["workshop.course.hooks.KeepHarmlessOutputs"]
