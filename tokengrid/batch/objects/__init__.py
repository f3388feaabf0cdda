"""Object storage: inputs that are downloaded as they are read, and a folder of results."""
