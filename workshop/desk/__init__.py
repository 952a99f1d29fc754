"""Where a person marks the written answers."""
