"""What a turn costs as one case grows to 2,000 turns: its time with no generative model, and its prompts."""

import time
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from statistics import median

import httpx

from agent.dates import Dates
from agent.models import Request
from agent.service import LOCAL_USER, Conversations
from agent.settings import load_settings
from agent.turn import prompts
from engine.case import Case
from engine.draft import Draft
from engine.steps import Say
from evals.serving import Server, embedded_weights, serving
from evals.speed.cases import Row, long_conversation

OPENING = "We may move our warehouse to Leeds or stay where we are. The lease is up and costs keep rising."
MESSAGE = "The landlord wants 12% more from March. I think the drivers would stay, but I haven't asked them yet."
SIZES = (20, 200, 2_000)
WINDOW = 30


async def grow(service: Conversations, case_id: str, turns: int) -> tuple[dict[int, float], dict[int, Case]]:
    """Each message's time, by turn, and the case at the turns whose prompts are measured."""
    await service.start(LOCAL_USER, OPENING, case_id=case_id)
    times, states = {}, {}
    for turn, step in zip(range(1, turns + 1), long_conversation(), strict=False):
        began = time.perf_counter()
        await service.take(LOCAL_USER, case_id, step)
        if isinstance(step, Say):
            times[turn] = 1000 * (time.perf_counter() - began)
        if turn in (5, 500):
            states[turn] = await service.case(LOCAL_USER, case_id)
    return times, states


def _requests(service: Conversations, case: Case) -> dict[str, Request]:
    draft = Draft(case, Say(say=MESSAGE), service.reader, service.library, Dates(service.today()))
    draft = replace(draft, reading=service.reader.read(MESSAGE, case.frame.pending.text))
    return {"narrow": prompts.word_question(case, service.library.angles["people"]), "full": prompts.interpret(draft)}


def _tokens(server: Server, request: Request) -> int:
    """By the embedded model's tokeniser, with five a message for the chat template."""
    body = {"content": "\n".join(message.content for message in request.messages)}
    url, headers = server.url.removesuffix("/v1") + "/tokenize", {"authorization": f"Bearer {server.key}"}
    return len(httpx.post(url, json=body, headers=headers, trust_env=False).json()["tokens"]) + 5 * len(
        request.messages
    )


async def measure(folder: Path) -> list[Row]:
    """Leaves a case of each size in the folder's store, named turns-20 and so on."""
    async with aclosing(Conversations.open(load_settings(model="none", home=folder / "home"))) as service:
        for size in SIZES:
            times, states = await grow(service, f"turns-{size}", size)
        requests = {turn: _requests(service, case) for turn, case in states.items()}
    early, late = (median(ms for turn, ms in times.items() if end - 2 * WINDOW < turn <= end) for end in SIZES[1:])
    rows = [
        Row("A message without the generative model, at turn 200", f"{early:.0f} ms", "≤ 100 ms", early <= 100),
        Row("The same at turn 2,000", f"{late / early:.1f}×: {late:.0f} ms", "≤ 2×", late <= 2 * early),
    ]
    async with serving(embedded_weights(), 512) as server:
        for mode, most in (("narrow", 1_500), ("full", 4_000)):
            few, many = (_tokens(server, requests[turn][mode]) for turn in (5, 500))
            rows.append(
                Row(f"Prompt tokens at turns 5 and 500, {mode}", f"{few:,} and {many:,}", f"≤ {most:,}", many <= most)
            )
    return rows
