"""A board on a serial port, and its protocol."""
