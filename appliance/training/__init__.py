"""Data sets, augmentation, fitting and scoring. The daemon starts without this package."""
