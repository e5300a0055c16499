import pytest
import torch

from games.errors import UserError
from models.inference.devices import DeviceConfig


def test_apple_silicon_gets_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert DeviceConfig.best().device.type == "cpu"


def test_a_device_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("PLYPRINT_DEVICE", "abacus")
    with pytest.raises(UserError, match="PLYPRINT_DEVICE=abacus"):
        DeviceConfig.best()
