"""Reading ahead while a model thinks."""

import asyncio

from tests.desk import suggestion


def test_a_comparison_is_made_once_and_before_the_model_has_answered(blank):
    blank.start("Should I [take the offer] or [stay]? {firm choice}")
    blank.reader.sides = {("take the offer", "pays more"): "favours"}
    model, happened = blank.connect(suggestion()), []
    complete, bearings = model.complete, blank.reader.bearings

    async def slowly(request):
        async with asyncio.timeout(30):
            while not happened:
                await asyncio.sleep(0.01)
        happened.append("answered")
        return await complete(request)

    model.complete = slowly
    blank.reader.bearings = lambda *texts: happened.append("compared") or bearings(*texts)
    turn = blank.say("It pays more. {firm fact}")
    assert happened == ["compared", "answered"]
    assert len(turn.findings) == 1 and "weighed" in turn.assessment.changes
