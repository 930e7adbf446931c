"""Fixtures that several files of tests use."""
import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder, which is also the working one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
