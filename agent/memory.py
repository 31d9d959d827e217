"""glibc's allocator keeps what each thread has freed, so a process grows unless it is told to give that back."""

import asyncio
import ctypes
import platform

_GLIBC = platform.libc_ver()[0] == "glibc"
EVERY_SECONDS = 10


def give_back() -> None:
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


async def keep_giving_back() -> None:
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        await asyncio.to_thread(give_back)
