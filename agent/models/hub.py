"""Files from the Hugging Face Hub: resumable, cancellable, and checked against the hub's own hash.

huggingface_hub's downloader cannot be cancelled and starts again from nothing after an interruption.
"""

import asyncio
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

from agent.errors import ModelError
from agent.models.http import client_for
from agent.models.seam import OnProgress, Progress

_STALL_SECONDS = 300
_CHUNK = 1 << 20
_SHA256_DIGITS, _GIT_SHA1_DIGITS = 64, 40


@dataclass(frozen=True)
class _HubFile:
    url: str
    path: Path
    size: int
    digest: str


async def download(
    repo: str, names: Sequence[str], folder: Path, report: OnProgress, *, room: float = 1.0, token: str = ""
) -> None:
    """Bring whole, verified files into `folder`. `room` is the disk space needed, as a multiple of their size."""
    hub = os.environ.get("HF_ENDPOINT", "").rstrip("/") or "https://huggingface.co"
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise _failed(repo, "HF_HUB_OFFLINE is set", "Unset it for one run")
    report(Progress("downloading", repo))
    try:
        async with await asyncio.to_thread(client_for, hub, _STALL_SECONDS) as client:
            client.follow_redirects = True
            client.headers["accept-encoding"] = "identity"
            if token:
                client.headers["authorization"] = f"Bearer {token}"
            files = [
                await _describe(client, f"{hub}/{quote(f'{repo}/resolve/main/{name}')}", folder / name)
                for name in names
            ]
            await _fetch_all(client, repo, files, folder, report, room)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        remedy = "Check the name, and set HF_TOKEN for a gated model" if status in (401, 403, 404) else "Retry later"
        raise _failed(repo, f"the hub answered HTTP {status}", remedy) from None
    except httpx.HTTPError:
        raise _failed(repo, "the connection failed", "Check the network and retry, and it will resume") from None
    except (KeyError, ValueError, httpx.InvalidURL):
        raise _failed(repo, "the answer did not come from a model hub", "Check the network and HF_ENDPOINT") from None


async def _describe(client: httpx.AsyncClient, url: str, path: Path) -> _HubFile:
    """A large file is described by the hub's redirect to its storage, and a small one by the last answer."""
    response = await client.head(url, follow_redirects=False)
    for _ in range(client.max_redirects):
        if response.next_request is None or "x-linked-size" in response.headers:
            break
        response = await client.send(response.next_request, follow_redirects=False)
    if response.is_error:
        response.raise_for_status()
    headers = response.headers
    digest = (headers.get("x-linked-etag") or headers["etag"]).removeprefix("W/").strip('"')
    if len(digest) not in (_SHA256_DIGITS, _GIT_SHA1_DIGITS):
        raise ValueError("not a hash")
    return _HubFile(url, path, int(headers.get("x-linked-size") or headers["content-length"]), digest)


async def _fetch_all(
    client: httpx.AsyncClient, repo: str, files: list[_HubFile], folder: Path, report: OnProgress, room: float
) -> None:
    total = sum(file.size for file in files)
    done = sum(_length(file) for file in files)
    folder.mkdir(parents=True, exist_ok=True)
    if (needed := total * room - done) > shutil.disk_usage(folder).free:
        remedy = "Free some, or set CONFIDENCE_MODEL_CACHE to another disk"
        raise _failed(repo, f"it needs {needed / 1e9:.1f} GB of space in {folder}", remedy)

    def show() -> None:
        report(Progress("downloading", repo, sum(_length(file) for file in files), total))

    show()
    for file in files:
        await _fetch(client, file, show)
    report(Progress("verifying", repo))
    damaged = [file for file in files if await _digest(file) != file.digest]
    for file in damaged:
        file.path.unlink()
    if damaged:
        raise _failed(repo, f"{damaged[0].path.name} arrived damaged and was discarded", "Retry")


async def _fetch(client: httpx.AsyncClient, file: _HubFile, show: Callable[[], None]) -> None:
    have = _length(file)
    if have and have >= file.size:
        return
    file.path.parent.mkdir(parents=True, exist_ok=True)
    async with client.stream("GET", file.url, headers={"range": f"bytes={have}-"} if have else {}) as response:
        response.raise_for_status()
        with file.path.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as output:
            async for chunk in response.aiter_bytes(_CHUNK):
                await asyncio.to_thread(output.write, chunk)
                output.flush()
                show()
                if output.tell() > file.size:
                    break


def _length(file: _HubFile) -> int:
    return file.path.stat().st_size if file.path.exists() else 0


async def _digest(file: _HubFile) -> str:
    """The hub names a large file by its SHA-256, and a small one by its hash as a git blob."""
    hashed = hashlib.sha256() if len(file.digest) == _SHA256_DIGITS else hashlib.sha1(b"blob %d\0" % file.size)
    with file.path.open("rb") as content:
        while chunk := await asyncio.to_thread(content.read, 16 * _CHUNK):
            await asyncio.to_thread(hashed.update, chunk)
    return hashed.hexdigest()


def _failed(repo: str, cause: str, remedy: str) -> ModelError:
    return ModelError(
        "download_failed",
        f"{repo} could not be downloaded: {cause}. {remedy}. To carry on without it, use --model none.",
    )
