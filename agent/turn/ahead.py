"""While a model thinks, the reader makes the comparisons that the update will probably ask for."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from agent.reader.remembering import remembering
from engine.draft import Draft
from engine.proposal import GraphUpdateProposal
from engine.update import guarded_update

# One at a time, so that turns whose replies are due keep most of the processor.
_REHEARSALS = ThreadPoolExecutor(1, "ahead")


@asynccontextmanager
async def reading_ahead(draft: Draft) -> AsyncIterator[None]:
    """The step is taken on a copy, as if there were no model. Only the reader's verdicts are kept."""
    draft.judge = remembering(draft.judge)
    copy = Draft(draft.before, draft.step, draft.judge, draft.library, draft.calendar, draft.reading)
    rehearsal = _REHEARSALS.submit(guarded_update, copy, GraphUpdateProposal())
    try:
        yield
    finally:
        rehearsal.cancel()
    if not rehearsal.cancelled():
        await asyncio.wrap_future(rehearsal)
