"""The recording file format, and importers of other people's files."""
