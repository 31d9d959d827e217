"""Two other ways to hold the conversation on the same model: a plain chat, and a whole-graph update each turn.

Each has a worked example, a cached prefix and a short output, so that it is as good and as quick as it can be.
"""

import json
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import httpx
from pydantic import ValidationError

from agent.library import read_yaml
from agent.models import strict_schema
from engine.vocabulary import EdgeKind, Frozen, NodeKind, NodeStatus
from evals.serving import Server

PROMPTS = read_yaml(Path(__file__).with_suffix(".yaml"))
CONTEXT = 4096


async def _complete(server: Server, prompt: dict, turns: list[str], **options) -> str:
    """A reply that runs to its limit is kept as far as it got."""
    said = zip(cycle(("user", "assistant")), [*prompt["example"], *turns], strict=False)
    messages = [{"role": role, "content": content} for role, content in [("system", prompt["system"]), *said]]
    async with httpx.AsyncClient(
        timeout=None, trust_env=False, headers={"authorization": f"Bearer {server.key}"}
    ) as http:
        body = {"messages": messages, "cache_prompt": True, "seed": 0, **options}
        response = await http.post(f"{server.url}/chat/completions", json=body)
    return response.raise_for_status().json()["choices"][0]["message"]["content"].strip()


@dataclass
class PlainChat:
    server: Server
    turns: list[str] = field(default_factory=list)

    async def say(self, text: str) -> str:
        prompt = PROMPTS["plain_chat"]
        self.turns.append(text if self.turns else prompt["new_person"].format(opening=text))
        # At a lower temperature this model soon asks one question over and over.
        self.turns.append(await _complete(self.server, prompt, self.turns, max_tokens=120, temperature=0.7))
        return self.turns[-1]


class _Status(Frozen):
    id: str
    status: NodeStatus


class _Node(Frozen):
    id: str
    kind: NodeKind
    label: str
    status: NodeStatus


class _Edge(Frozen):
    source: str
    target: str
    kind: EdgeKind


class _Update(Frozen):
    add_nodes: tuple[_Node, ...]
    update_nodes: tuple[_Status, ...]
    add_edges: tuple[_Edge, ...]
    next_question: str


@dataclass
class WholeGraph:
    server: Server
    nodes: dict[str, dict] = field(default_factory=dict)
    edges: list[dict] = field(default_factory=list)
    question: str = "What are you deciding?"
    failures: int = 0

    async def say(self, text: str) -> str:
        graph = {"nodes": list(self.nodes.values()), "edges": self.edges}
        turn = json.dumps({"graph": graph, "question": self.question, "answer": text}, separators=(",", ":"))
        schema = {"type": "json_schema", "json_schema": {"name": "update", "schema": strict_schema(_Update)}}
        reply = await _complete(
            self.server, PROMPTS["whole_graph"], [turn], max_tokens=600, temperature=0, response_format=schema
        )
        try:
            update = _Update.model_validate_json(reply)
        except ValidationError:
            self.failures += 1
            return self.question
        self.nodes |= {node.id: node.model_dump() for node in update.add_nodes}
        for change in update.update_nodes:
            self.nodes.get(change.id, {})["status"] = change.status
        self.edges += [edge.model_dump() for edge in update.add_edges]
        self.question = update.next_question
        return self.question
