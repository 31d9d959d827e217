"""Trying the chosen model with one small request."""

from contextlib import aclosing
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agent.errors import ConfidenceError
from agent.models.http import HttpModel
from agent.models.providers import open_model
from agent.models.schema import parse_reply, strict_schema
from agent.models.seam import Message, OnProgress, Request
from agent.settings import Settings


@dataclass(frozen=True)
class CheckResult:
    """`remedy` names the fault and how to mend it, and `code` is its error code. Both are None if all is well."""

    ok: bool
    tried: str
    remedy: str | None = None
    code: str | None = None


class _Probe(BaseModel):
    ready: Literal["yes"]


async def check_model(settings: Settings, progress: OnProgress | None = None) -> CheckResult:
    """Ask for what the mode needs: text in narrow mode, and JSON to a schema in full. This may download the model."""
    tried = f"{settings.model} in {settings.resolved_mode} mode"
    try:
        model = open_model(settings)
        if model is None:
            return CheckResult(True, "no generative model: the reader and the question library work alone")
        if isinstance(model, HttpModel):
            tried += f" at {model.endpoint}"
        schema = strict_schema(_Probe) if settings.resolved_mode == "full" else None
        words = 'Reply with this JSON: {"ready": "yes"}' if schema else "What is the capital of France? Be brief."
        async with aclosing(model):
            await model.prepare(progress)
            completion = await model.complete(Request("check", (Message("user", words),), schema, 512, 0))
        if schema:
            parse_reply(_Probe, completion.text)
        elif not completion.text.strip():
            return CheckResult(False, tried, "The reply was empty. Choose a chat model.", "malformed_reply")
    except ConfidenceError as error:
        return CheckResult(False, tried, error.message, error.code)
    return CheckResult(True, tried)
