import asyncio
from dataclasses import replace

import pytest

from agent.workspace.scene import Scene, View
from tests.desk import Desk


class Looking(Desk):
    def scene(self, activity=None, model=None, **view):
        case = self.case
        (latest,) = asyncio.run(self.service.exchanges("me", case.id, case.turn, 1))
        given = {name: value for name, value in {"activity": activity, "model": model}.items() if value}
        return replace(Scene(case, latest.record, View(**view), today=self.service.today()), **given)

    def finish(self, tagged):
        """Give this answer to every question that is left."""
        for number in range(40):
            if (record := self.say(tagged.replace("#", str(number)))).status != "investigating":
                return record
        raise AssertionError("The case did not end.")


@pytest.fixture
def blank(tmp_path):
    desk = Looking(tmp_path)
    yield desk
    desk.service.store.database.close()
