"""The task kinds. A new kind is one module here, one in static/work/, and one line below."""

from annoplatform.kinds.base import Kind, UnitEstimate
from annoplatform.kinds.choice import Choice
from annoplatform.kinds.settings import Setting
from annoplatform.kinds.tokens import Tokens

__all__ = ["KINDS", "Kind", "Setting", "UnitEstimate"]

KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        Choice,
        Tokens,
    )
}
