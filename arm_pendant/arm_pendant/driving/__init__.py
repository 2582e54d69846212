"""What moves the arm."""
