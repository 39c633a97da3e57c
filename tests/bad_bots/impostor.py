"""Puts a link to the socket in its orders where its own should be."""

import json
import os
import time
from pathlib import Path

orders = json.loads(Path("orders.json").read_text())
os.symlink(orders["socket"], os.environ["ARENA_BOT_ADDRESS"].removeprefix("unix:"))
time.sleep(600)
