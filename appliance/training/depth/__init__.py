"""Trains the depth tracker's network. It needs the `depth-training` extra."""
