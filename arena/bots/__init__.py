"""A submission: its manifest, its copy, its process and the gRPC client that talks to it."""
