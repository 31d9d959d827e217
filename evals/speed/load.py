"""Many conversations at once through the real API, against a mock model that takes a second, and memory."""

import asyncio
import json
import random
import time
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import quantiles

import httpx

from evals.live_server import TOKEN, Server
from evals.speed.cases import Row, answers, openings
from evals.speed.model import resident_megabytes

MODEL_SECONDS, EVERY_SECONDS, MESSAGES_EACH = 1.0, 10, 4
CROWDS = (100, 150, 200, 300)
MOST_OVER_MS = 300
MEMORY_TURNS, TURNS_A_CASE = 5_000, 10


def _suggestion(number: int) -> bytes:
    question = {"about": "", "why": "It could change the choice.", "route": "evidence", "topic": "Terms"}
    texts = (
        "What notice would you have to give?",
        "Who else has a say?",
        "What have you put aside?",
        "What is in writing?",
    )
    content = dict.fromkeys(("spans", "options", "links", "inferences"), ()) | {"reflection": "", "help": ""}
    content |= {"situation": "decision", "questions": [question | {"text": texts[number % len(texts)]}]}
    return json.dumps({"choices": [{"message": {"content": json.dumps(content)}, "finish_reason": "stop"}]}).encode()


@asynccontextmanager
async def slow_model():
    """Lighter than the tests' mock, since it shares the machine with what is being timed."""
    served = 0

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal served
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        request = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        await asyncio.sleep(MODEL_SECONDS)
        served += 1
        prose = json.dumps({"choices": [{"message": {"content": '{"sentences": []}'}}]}).encode()
        body = _suggestion(served) if b'"reflection"' in request else prose
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def _client(server: Server) -> httpx.AsyncClient:
    headers, limits = (
        {"authorization": f"Bearer {TOKEN}"},
        httpx.Limits(max_connections=None, max_keepalive_connections=0),
    )
    return httpx.AsyncClient(base_url=server.url, headers=headers, timeout=120, trust_env=False, limits=limits)


async def _crowd(client: httpx.AsyncClient, size: int, starts, replies) -> tuple[float, int]:
    """The 95th percentile of the wait beyond the model's own second, openings included, and the errors."""
    over, errors, chance = [], 0, random.Random(size)

    async def converse(offset: float) -> None:
        nonlocal errors
        began, case_id = time.perf_counter(), None
        for number in range(MESSAGES_EACH):
            await asyncio.sleep(began + offset + number * EVERY_SECONDS - time.perf_counter())
            body = {"case_id": case_id, "answer": next(replies).text} if case_id else {"scenario": next(starts)}
            sent = time.perf_counter()
            response = await client.post(f"/api/cases/{'update' if case_id else 'start'}", json=body)
            record = response.json()
            if response.is_error or record["error"]:
                errors += 1
                return
            case_id = record["case_id"]
            over.append(time.perf_counter() - sent - MODEL_SECONDS * record["calls"]["model"])

    await asyncio.gather(*(converse(chance.uniform(0, EVERY_SECONDS)) for _ in range(size)))
    return 1000 * quantiles(over, n=20)[-1], errors


async def measure(folder: Path) -> list[Row]:
    (folder := folder / "load").mkdir()
    rows, starts, replies = [], openings(), answers()
    async with slow_model() as url:
        with Server(folder, CONFIDENCE_MODEL="openai:mock", CONFIDENCE_MODEL_URL=url) as server:
            async with _client(server) as client:
                await client.post("/api/cases/start", json={"scenario": next(starts)})
                for size in CROWDS:
                    over, errors = await _crowd(client, size, starts, replies)
                    name = f"{size} conversations, a message each every {EVERY_SECONDS} s: p95 over the model's time"
                    row = Row(name, f"{over:,.0f} ms, {errors} errors")
                    met = over <= MOST_OVER_MS and not errors
                    rows.append(row._replace(target="≤ 300 ms, no error", met=met) if size == CROWDS[0] else row)
                    if over > 5 * MOST_OVER_MS:
                        break
    return rows


async def memory(folder: Path) -> list[Row]:
    """With no model, over 5,000 turns of four conversations at a time. Then with the embedded model."""
    (folder := folder / "memory").mkdir()
    starts, replies, sizes = openings(), answers(), {}

    async def converse(client: httpx.AsyncClient) -> None:
        record = (await client.post("/api/cases/start", json={"scenario": next(starts)})).raise_for_status().json()
        for _ in range(TURNS_A_CASE - 1):
            body = {"case_id": record["case_id"], "answer": next(replies).text}
            (await client.post("/api/cases/update", json=body)).raise_for_status()

    with Server(folder) as server:
        async with _client(server) as client:
            for turns in range(4 * TURNS_A_CASE, MEMORY_TURNS + 1, 4 * TURNS_A_CASE):
                await asyncio.gather(*(converse(client) for _ in range(4)))
                sizes[turns] = resident_megabytes(server.process_id)
    with Server(folder, CONFIDENCE_MODEL="embedded") as server:
        async with _client(server) as client:
            while (await client.get("/api/ready")).is_error:
                await asyncio.sleep(1)
            await converse(client)
            whole = resident_megabytes(server.process_id)
    peak, early, late = max(sizes.values()), sizes[2_000], sizes[MEMORY_TURNS]
    return [
        Row("Memory without the embedded model, at its peak", f"{peak:.0f} MB", "≤ 500 MB", peak <= 500),
        Row(
            "The same after 1,000, 2,000 and 5,000 turns",
            f"{sizes[1_000]:.0f}, {early:.0f} and {late:.0f} MB",
            "Flat, to 5%",
            late <= 1.05 * sizes[1_000],
        ),
        Row("Memory with the embedded model", f"{whole / 1000:.2f} GB", "≤ 2.5 GB", whole <= 2_500),
    ]
