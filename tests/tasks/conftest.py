import pytest


@pytest.fixture(autouse=True)
def _database(db):
    """Every test of the web application may use the database."""
