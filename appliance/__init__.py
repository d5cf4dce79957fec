"""Lights and servos driven by gestures."""
