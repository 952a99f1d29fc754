"""Running the author's own notebook from top to bottom, in a new Jupyter kernel."""

from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode


def run_notebook(notebook: NotebookNode, folder: Path, kernel: str = "python3") -> None:
    """Fill in the notebook's outputs. Raises if a cell does."""
    client = NotebookClient(notebook, kernel_name=kernel, timeout=600, store_widget_state=False)
    client.record_timing, client.coalesce_streams = False, True
    client.extra_arguments = ["--log-level=ERROR", "--HistoryManager.hist_file=:memory:"]
    client.execute(cwd=folder)
