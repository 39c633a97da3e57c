"""Fails before it listens."""

import importlib

importlib.import_module("no_such_module")
