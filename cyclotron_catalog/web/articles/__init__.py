"""What a page says about a result. The panel and reports show the same articles."""
