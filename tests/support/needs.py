import os

import pytest


def missing(what):
    """Skip for want of a program or data. In CI everything is installed, so that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
