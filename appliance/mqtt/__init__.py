"""The broker connection, the room's topics, and Home Assistant discovery."""
