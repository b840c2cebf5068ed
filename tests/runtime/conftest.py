import pytest


@pytest.fixture
def interpreted(monkeypatch):
    monkeypatch.setenv("TENSORLET_JIT", "0")
