"""Downloads that take too long to make in a button's callback."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.component import BrowserComponent
from workbench.jobs.scoped import ScopedJobs
from workbench.jobs.worker import Task
from workbench.state.dataset import Dataset
from workbench.tasks.preparing import export
from workbench.widgets.menu import action_menu

_FORMATS = {
    "JSON lines (.jsonl)": ".jsonl",
    "GraphML (.graphml)": ".graphml",
    "SMILES (.smi)": ".smi",
    "Graphviz (.dot)": ".dot",
}


class Saver(BrowserComponent):
    """Takes no room. It writes a file in a job, and then has the browser save it."""

    _script = "data/saver.js"

    def __init__(self, jobs: ScopedJobs) -> None:
        super().__init__(width=0, height=0, margin=0, styles={"position": "absolute"})
        self._jobs = jobs

    def menu(self, graphs: Callable[[], Dataset]) -> Any:
        """A Download button that offers each format for these graphs."""
        return action_menu("Download", _FORMATS, lambda ending: self.save(graphs(), ending))

    def save(self, dataset: Dataset, ending: str) -> None:
        filename = (re.sub(r"\W+", "_", dataset.name.removesuffix(ending)).strip("_") or "graphs") + ending
        self.save_made(filename, partial(export, dataset, filename))

    def save_made(self, filename: str, task: Task) -> None:
        """The task returns the file's content, gzipped and in base 64."""
        self._jobs.start(
            f"data.save.{filename}",
            f"Saving {filename}",
            task,
            on_done=lambda packed: self._send_msg({"filename": filename, "packed": packed}),
        )
