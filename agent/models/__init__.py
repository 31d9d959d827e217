"""Generative models, behind one seam."""

from agent.models.providers import open_model
from agent.models.schema import parse_reply, strict_schema
from agent.models.scripted import ScriptedModel
from agent.models.seam import Completion, Message, Model, OnProgress, Progress, Request, Schema
from agent.models.terminal import terminal_progress

__all__ = [
    "Completion",
    "Message",
    "Model",
    "OnProgress",
    "Progress",
    "Request",
    "Schema",
    "ScriptedModel",
    "open_model",
    "parse_reply",
    "strict_schema",
    "terminal_progress",
]
