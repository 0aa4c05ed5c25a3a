"""Programs that show the Python package at work. Each also runs by itself."""
