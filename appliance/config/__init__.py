"""config.toml: reading it, checking it, and saying what is wrong."""
