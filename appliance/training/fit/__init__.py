"""Fitting the live model."""
