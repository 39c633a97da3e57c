import pytest

from arena.sandbox.support import ABI_VARIABLE


@pytest.fixture(params=["1", "4", "newest"])
def every_abi(request, monkeypatch):
    monkeypatch.setenv(ABI_VARIABLE, request.param)
