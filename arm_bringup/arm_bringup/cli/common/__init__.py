"""What several commands share. Nothing here is a command."""
