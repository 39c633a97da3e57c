"""League files and bot.yaml: typed text in, checked settings out."""
