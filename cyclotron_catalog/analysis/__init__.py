"""Questions about recordings that need statistics."""
