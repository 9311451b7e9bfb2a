"""Where the scripts that draw the figures are."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")


def plotly_script() -> Path:
    """plotly.min.js, inside plotly's wheel. Finding it does not import plotly."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("plotly")
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"


@cache
def plotly_style_ids() -> list[str]:
    """The ids of the inline styles for maps, which plotly adds unless a page already has the id.

    A strict content security policy forbids those styles, and the ids change with each release.
    """
    script = plotly_script().read_text(encoding="utf-8")
    return re.findall(r'getElementById\("([0-9a-f]{64})"\)', script)
