"""Skeletons from depth pictures."""
