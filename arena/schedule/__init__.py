"""Which groups to play next. Pure: nothing here reads a file or starts a process."""
