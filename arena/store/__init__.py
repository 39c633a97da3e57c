"""The run folder and its SQLite database. `Run` reads it, and one `Writer` at a time adds to it."""
