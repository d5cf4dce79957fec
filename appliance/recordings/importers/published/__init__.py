"""The public collections as they are published, each known by its files' names."""
