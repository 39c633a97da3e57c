"""Never listens."""

import time

print("still getting ready")
time.sleep(600)
