"""Changing a model from one short recording."""
