"""What can be driven: a file for each kind."""
