"""A model's download and start, shown on stderr."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from agent.models.seam import OnProgress, Progress


@contextmanager
def terminal_progress() -> Iterator[OnProgress]:
    """Yields the callback for `Model.prepare`. A terminal gets a bar, and a log gets one line a stage."""
    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )

    def show(progress: Progress) -> None:
        if not display.tasks or display.tasks[0].description != str(progress):
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(str(progress), total=progress.total or None, completed=progress.done)
            if console.is_terminal:
                display.start()
            else:
                console.print(str(progress), markup=False, highlight=False, soft_wrap=True)
        display.update(display.task_ids[0], completed=progress.done)

    try:
        yield show
    finally:
        if console.is_terminal:
            display.stop()
