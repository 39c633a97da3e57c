"""Files and values as people type them. Nothing here knows what a league or a bot is."""
