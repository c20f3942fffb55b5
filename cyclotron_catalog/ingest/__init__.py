"""Turning run directories and predictions files into recordings."""
