"""The types, names and errors that all the rest shares."""
