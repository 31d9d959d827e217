"""What appears under the latest reply: its buttons, a sign of work, or a way out of a failure."""

from dataclasses import dataclass
from typing import Literal

from agent.workspace.scene import Scene
from engine.behaviours import Choice
from engine.turn_record import TurnError

_REPLY_AT_FAULT = ("malformed_reply", "cut_off", "refused")
_PROVIDER_AT_FAULT = {
    "provider_unavailable": "The model cannot be reached",
    "timeout": "The model took too long",
    "download_failed": "The model could not be downloaded",
    "unauthorised": "The model's provider refused the key",
    "rate_limited": "The model's provider is busy",
    "provider_error": "The model's provider had a fault",
    "prompt_too_long": "That was too much for this model",
}
_CARRIED_ON = "Your words are saved, and the reply above was made without the model."


@dataclass(frozen=True)
class Recovery:
    kind: Literal["unavailable", "malformed", "unexpected", "stopped"]
    heading: str
    cause: str
    comfort: str
    retry_helps: bool = True
    """False when the same request would fail again, so that another model is the first thing offered."""


def recovery(scene: Scene) -> Recovery | None:
    if scene.activity.working:
        return None
    if scene.record:
        error = scene.record.error
        return _failure(error) if error and not error.after_the_reply else None
    if fault := scene.activity.fault:
        return Recovery("unexpected", "Something unexpected happened", fault, "")
    return Recovery("stopped", "This turn did not finish", "", "Your words are saved. Retry picks up from them.")


def choices(scene: Scene) -> tuple[Choice, ...]:
    return scene.record.choices if scene.record and not scene.activity.working else ()


def _failure(error: TurnError) -> Recovery:
    if error.code in _REPLY_AT_FAULT:
        return Recovery("malformed", "The model's reply could not be used", error.message, _CARRIED_ON)
    if heading := _PROVIDER_AT_FAULT.get(error.code):
        return Recovery("unavailable", heading, error.message, _CARRIED_ON, error.recoverable)
    return Recovery("unexpected", "Something unexpected happened", error.message, _CARRIED_ON)
