"""Skeletons from colour pictures, with BlazePose."""
