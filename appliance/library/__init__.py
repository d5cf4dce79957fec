"""What `import appliance` adds to the parts: plain arguments, checked at the door."""
