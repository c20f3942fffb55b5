"""The table of arms: comparing setups, with the run as the unit."""
