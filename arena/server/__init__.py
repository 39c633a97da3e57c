"""The live league: accounts, uploads and pages over HTTP. Only its web modules need the `serve` extra."""
