"""Gestures to devices: rules, boards and their protocol. The daemon calls `control.Control`."""
