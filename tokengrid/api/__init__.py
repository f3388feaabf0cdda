"""The HTTP API: files in, results out, through the same flow as `tokengrid extract`."""
