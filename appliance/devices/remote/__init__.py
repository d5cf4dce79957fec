"""What the kinds of device on the broker share."""
