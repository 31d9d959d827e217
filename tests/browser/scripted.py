"""Run inside a server before it starts, to give it a reader and questions that these tests can rely on."""

import runpy
from pathlib import Path

from agent.service import Conversations

# A dependency installs a package named `tests`, which hides this one outside pytest.
ScriptedReader = runpy.run_path(str(Path(__file__).parents[1] / "desk.py"))["ScriptedReader"]


class Reader(ScriptedReader):
    """Any other message is read as one firm answer."""

    broken = False

    def read(self, text, question=None, *, opening=False):
        if text == "This breaks the reader once." and not self.broken:
            self.broken = True
            raise RuntimeError(text)
        if text not in self.readings:
            self.learn("x {firm fact}")
            self.readings[text] = (self.readings["x"][0].model_copy(update={"end": len(text)}),)
        return super().read(text, question, opening=opening)


reader = Reader()
reader.same.add(("cost you", "the price"))
for line in (
    "Should we [move the warehouse] or [stay put]? {firm choice}",
    "Perhaps 40 vans. {hedged figure}",
    "No idea. {unsure fact}",
    "This is all too much. {overloaded}",
    "We will move. {firm choice decide}",
    "Yes, by a mile. {firm fact yes}",
):
    reader.learn(line)

open_service = Conversations.open


def open_scripted(settings):
    service = open_service(settings)
    service.reader, service.guides = reader, None
    return service


Conversations.open = open_scripted
