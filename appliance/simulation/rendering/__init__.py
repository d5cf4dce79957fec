"""Depth pictures of furnished rooms with people in them, to train and to test the tracker."""
