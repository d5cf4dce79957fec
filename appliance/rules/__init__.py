"""From the room to commands. No I/O, and no clock."""
