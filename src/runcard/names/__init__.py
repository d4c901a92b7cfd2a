"""What a name, a path or a metric's key says, parsed in one place."""
