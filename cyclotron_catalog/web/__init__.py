"""Reports and the panel. Only this package may import Flask and Jinja, the extra [web]."""
