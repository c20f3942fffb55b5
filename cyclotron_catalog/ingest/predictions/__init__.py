"""From any classifier's table of predictions to recordings."""
