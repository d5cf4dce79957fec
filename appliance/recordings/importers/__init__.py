"""Outside files in, recordings out."""
