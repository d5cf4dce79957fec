"""Recordings as labelled takes."""
