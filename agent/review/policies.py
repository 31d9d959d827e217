"""The policies that the pages offer. A page sends a policy's text, never a path."""

import io

from ruamel.yaml import YAML

from agent.library import load_policy, shipped_policies
from engine.policy import Policy
from engine.vocabulary import Frozen


class Offered(Frozen):
    caption: str
    policy: Policy
    text: str


def offered_policies(own: Policy) -> list[Offered]:
    """The server's own comes first."""
    shipped = [
        Offered(caption=name, policy=load_policy(name), text=path.read_text(encoding="utf-8"))
        for name, path in shipped_policies().items()
    ]
    text = next((each.text for each in shipped if each.policy == own), None) or _as_yaml(own)
    in_use = Offered(caption=f"{own.name} (in use)", policy=own, text=text)
    return [in_use, *(each for each in shipped if each.policy != own)]


def _as_yaml(policy: Policy) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(policy.model_dump(mode="json", exclude_defaults=True), text)
    return text.getvalue()
