"""Skeletons from depth images and colour pictures. Only camera workers load the heavy parts."""
