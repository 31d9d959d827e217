"""Where a local model's GGUF file comes from, and the cache that keeps it."""

import asyncio
import os
import shutil
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import filelock

from agent.errors import ModelError
from agent.models.child import Child
from agent.models.hub import download
from agent.models.seam import OnProgress, Progress

EMBEDDED_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
# The source, and the converted file beside it.
_ROOM_TO_CONVERT = 1.35


class Weights(Protocol):
    @property
    def label(self) -> str: ...

    async def obtain(self, report: OnProgress) -> Path: ...


@dataclass(frozen=True)
class OwnFile:
    """A file that the person supplied. It is never changed."""

    path: Path

    @property
    def label(self) -> str:
        return self.path.name

    async def obtain(self, report: OnProgress) -> Path:
        return self.path


@dataclass(frozen=True)
class HubFile:
    """A GGUF file in a hub repository, fetched once."""

    cache: Path
    repo: str
    file: str

    @property
    def label(self) -> str:
        return self.repo

    @property
    def path(self) -> Path:
        return self.cache / self.repo / self.file

    async def obtain(self, report: OnProgress) -> Path:
        """The checksum is written last, so an interruption at any point leaves nothing that passes for a model."""
        checksum, work = Path(f"{self.path}.crc32"), Path(f"{self.path}.partial")
        try:
            if not work.exists() and await self._intact(checksum, report):
                return self.path
            async with self._lock(report):
                if not await self._intact(checksum, report):
                    checksum.unlink(missing_ok=True)
                    self.path.unlink(missing_ok=True)
                    (await self._make(work, report)).replace(self.path)
                    checksum.write_bytes(await asyncio.to_thread(_crc32, self.path))
                await asyncio.to_thread(shutil.rmtree, work, ignore_errors=True)
        except OSError as error:
            raise ModelError(
                "download_failed",
                f"{self.repo} could not be stored in {self.cache}: {os.strerror(error.errno or 0)}. "
                "Free some space, or set CONFIDENCE_MODEL_CACHE to a folder that you can write to.",
            ) from error
        return self.path

    async def _make(self, work: Path, report: OnProgress) -> Path:
        await download(self.repo, [self.file], work, report, token=os.environ.get("HF_TOKEN", "").strip())
        return work / self.file

    async def _intact(self, checksum: Path, report: OnProgress) -> bool:
        if not (checksum.exists() and self.path.exists()):
            return False
        report(Progress("loading", self.repo))
        return checksum.read_bytes() == await asyncio.to_thread(_crc32, self.path)

    @asynccontextmanager
    async def _lock(self, report: OnProgress) -> AsyncIterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{self.path}.lock")
        while True:
            try:
                lock.acquire(blocking=False)
                break
            except filelock.Timeout:
                report(Progress("waiting", self.repo))
                await asyncio.sleep(0.25)
        try:
            yield
        finally:
            lock.release()


@dataclass(frozen=True)
class Converted(HubFile):
    """A SmolLM2 repository, whose safetensors are fetched, converted and then removed."""

    file: str = "model-q4_0.gguf"

    async def _make(self, work: Path, report: OnProgress) -> Path:
        await download(self.repo, _SOURCE_FILES, work, report, room=_ROOM_TO_CONVERT)
        report(Progress("converting", self.repo))
        child = Child("convert", source=str(work), target=str(work / self.file))
        try:
            word, detail = await child.next_report()
            while word == "progress":
                report(Progress("converting", self.repo, *map(int, detail.split())))
                word, detail = await child.next_report()
        finally:
            await child.stop()
        if word != "done":
            raise ModelError(
                "download_failed",
                f"{self.repo} could not be converted: {detail}. The download is kept in {work}. "
                "Check free disk space and memory, then retry.",
            )
        return work / self.file


def _crc32(path: Path) -> bytes:
    """This runs at every start and guards against accidents only, so speed matters more than strength."""
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 22):
            value = zlib.crc32(chunk, value)
    return b"%08x" % value
