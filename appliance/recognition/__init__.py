"""From a person's track to gestures. No I/O besides the model file, and no clock."""
