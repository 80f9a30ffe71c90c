"""What every other part stands on: arrays, files, processes and the packaged data."""
