"""Running code that we don't trust."""
