"""The report and the panel: one set of templates and charts over the Python API. Needs the extra [web]."""
