"""Why a bot lost: its rounds beside those of a rival that held the very same cards."""
