"""From the run directories of the Cyclotron engine to recordings."""
