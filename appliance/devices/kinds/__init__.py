"""A file for each `type` of device: its settings, abilities, entity and behaviour."""
