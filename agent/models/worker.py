"""The child process that converts or serves a local model.

Apart from the main process, this work can be stopped at once, gives its memory back, keeps llama.cpp's logs and signal
handlers to itself, and cannot take the chat down with it.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path


def main() -> None:
    arguments = json.loads(sys.stdin.readline())
    # Native code prints to stdout too, so reports get a copy of it and the original is pointed at stderr.
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)
    parent = threading.Thread(target=_exit_with_parent)
    parent.start()

    def report(line: str) -> None:
        print(" ".join(line.split()), file=reports)

    try:
        if arguments.pop("job") == "convert":
            _convert(report, **arguments)
        else:
            _serve(report, parent.join, **arguments)
    except Exception as error:
        report(f"failed {error}")


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _convert(report: Callable[[str], None], source: str, target: str) -> None:
    from agent.models.convert import convert  # Each job loads only its own libraries.

    convert(Path(source), Path(target), lambda done, total: report(f"progress {done} {total}"))
    report("done")


def _serve(report: Callable[[str], None], wait: Callable[[], None], path: str, key: str, context: int) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = path
    params.n_ctx = context
    params.n_parallel = 1
    # A cancelled request is noticed between batches, so they are small.
    params.n_batch = params.n_ubatch = 64
    # Weights are repacked for the CPU as they load: mapping the file as well would hold them twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # The slot keeps the last prompt. This second cache would grow to 8 GB.
    params.cache_ram_mib = 0
    # On a CPU, flash attention is slower for a few new tokens after a cached prefix.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    # Hidden reasoning would use up the reply's tokens.
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    # The binding always listens, so it gets a free loopback port, a key that only the parent knows, and no pages.
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 0
    server = xllamacpp.Server(params)
    report(f"listening {server.listening_address}")
    wait()


def _threads() -> int:
    """All of a small machine, and half of a large one, where the rest are mostly hyperthreads or slow cores."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores if cores <= 4 else min(max(4, cores // 2), 16)
