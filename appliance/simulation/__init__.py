"""Stand-ins for people, cameras and boards."""
