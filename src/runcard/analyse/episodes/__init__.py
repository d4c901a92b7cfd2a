"""What an agent did with its turns and tools."""
