"""Pairs of bots whose results together are grounds for a look. Only the host may see them."""
