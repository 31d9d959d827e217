"""Turns a scene into HTML. Every value is escaped, so a person's text stays text."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from agent.limits import LONGEST_MESSAGE
from agent.workspace import comparison, questions, recovery, status, understanding
from agent.workspace.developer import details
from agent.workspace.errands import errands
from agent.workspace.findings import findings
from agent.workspace.record import record
from agent.workspace.returning import Reminders, welcome_back
from agent.workspace.scene import ModelState, Scene, Tab
from agent.workspace.thread import thread
from agent.workspace.topic_map import topic_map
from engine.vocabulary import Frozen

# To add a section, list it here and write templates/sections/NAME.html, which gets the function's result as `it`.
SECTIONS: dict[Tab, dict[str, Callable[[Scene], object]]] = {
    "overview": {
        "record": record,
        "closing": status.closing,
        "situation": understanding.situation,
        "understanding": understanding.understanding,
        "find_out": errands,
        "open": questions.open_questions,
        "clarified": questions.clarified,
        "status": status.status,
        "developer": details,
    },
    "decide": {"table": comparison.comparison, "lean": comparison.lean},
    "findings": {"findings": findings},
    "map": {"map": topic_map},
}

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Drawn(Frozen):
    """The page's three regions."""

    panel: str
    dock: str
    """What goes under the latest reply."""
    recap: str
    """What follows that, for someone who has come back."""
    position: int | None
    """How many events the case has. The recap goes when this changes."""
    dialog: str
    changing: bool
    """Whether it will change with no signal, so that the page should look again shortly."""
    longest: int = LONGEST_MESSAGE


def template(name: str) -> Template:
    return _templates.get_template(name)


def draw(scene: Scene | None, model: ModelState, due: Reminders | None = None) -> Drawn:
    """Without a scene, there is no case yet, and only the model and the cases that are due to report on."""
    working = bool(scene and scene.activity.working)
    dock = template("dock.html").render(
        model=model,
        working=working,
        recovery=scene and recovery.recovery(scene),
        choices=recovery.choices(scene) if scene else (),
        welcome=scene is None,
    )
    back = scene and welcome_back(scene)
    return Drawn(
        panel=panel(scene) if scene else "",
        dock=template("due.html").render(it=due) + dock if due and due.cases else dock,
        recap=template("recap.html").render(it=back) if back else "",
        position=scene.case.seq if scene else None,
        dialog=template("model.html").render(model=model),
        changing=working or model.preparing,
    )


def panel(scene: Scene) -> str:
    focused = thread(scene)
    parts = {"thread": focused} if focused else {name: view(scene) for name, view in SECTIONS[scene.view.tab].items()}
    return template("panel.html").render(scene=scene, view=scene.view, tabs=SECTIONS, parts=parts, focused=focused)
