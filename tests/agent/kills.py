"""Kills a process at random moments of a turn, checks what is left, and prints how often each outcome came.

It is a program of its own because forking is only safe before a test runner has started threads.
"""

import asyncio
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import closing

from agent.library import load_library, load_policy
from agent.reader import Reader
from agent.service import Conversations
from agent.store import Store
from engine.case import TABLES
from engine.steps import Say

OPENING, ANSWER = "Should we move the warehouse to Leeds?", Say(say="Our lease ends in June.")


class Remembered:
    """The real reader's verdicts, kept, since its threads do not survive a fork."""

    def __init__(self):
        self.reader, self.verdicts = Reader.shared(), {}

    def __getattr__(self, name):
        def call(*args, **options):
            key = repr((name, args, options))
            if key not in self.verdicts:
                self.verdicts[key] = getattr(self.reader, name)(*args, **options)
            return self.verdicts[key]

        return call


def content(case):
    return [case.turn, case.frame, *(getattr(case, name) for name in TABLES)]


def turn_in_a_child(service, case_id, lifetime):
    """How long the turn took, or None if the child died before it could say."""
    service.store.database.close()
    read, write = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            # With no handler, the kernel ends the process on the spot, as with SIGKILL, even inside a commit.
            signal.setitimer(signal.ITIMER_REAL, lifetime)
            began = time.perf_counter()
            asyncio.run(service.take("ann", case_id, ANSWER, key="once"))
            os.write(write, str(time.perf_counter() - began).encode())
        finally:
            os._exit(0)
    os.close(write)
    with os.fdopen(read) as pipe:
        acknowledgement = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert acknowledgement or status == -signal.SIGALRM, "the turn failed by itself"
    return float(acknowledgement) if acknowledgement else None


def main(url, kills):
    parts = (None, "narrow", load_policy("default"), Remembered(), load_library())
    service, chance, outcomes = Conversations(Store(url), *parts), random.Random(1), Counter()
    reference = asyncio.run(service.start("ann", OPENING)).case_id
    before = service.store.load("ann", reference)
    asyncio.run(service.take("ann", reference, ANSWER))
    after = service.store.load("ann", reference)
    assert len(after.findings) > len(before.findings)

    duration = None
    while outcomes.total() - outcomes["acknowledged"] < kills:
        case_id = asyncio.run(service.start("ann", OPENING)).case_id
        took = turn_in_a_child(service, case_id, chance.uniform(1e-6, duration) if duration else 60)
        # A little longer after each kill, so that one quick turn cannot hide the end of the others.
        duration = took or duration * 1.02
        restarted = Conversations(Store(url), *parts)
        with closing(restarted.store.database):
            case = restarted.store.load("ann", case_id)
            outcome = "not_saved" if case.turn == 0 else "finished" if case.finished else "only_saved"
            assert outcome == "finished" or not took, "an acknowledged turn was lost"
            assert content(case)[1:] == content(after if outcome == "finished" else before)[1:], "half applied"
            asyncio.run(restarted.take("ann", case_id, ANSWER, key="once"))
            assert content(restarted.store.load("ann", case_id)) == content(after), "not applied exactly once"
        outcomes["acknowledged" if took else outcome] += 1
    with service.store.database.transaction() as db:
        assert db.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
