"""An upload becomes a program: archives, the entry point, and a copy named by its content."""
