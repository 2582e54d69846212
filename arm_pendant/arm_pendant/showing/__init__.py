"""What the pages are shown. Nothing here moves the arm."""
