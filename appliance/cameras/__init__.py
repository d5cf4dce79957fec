"""Where frames come from: one small file a source, behind the interface in base.py."""
