"""Results in words and tables, for the terminal and the web alike."""
