"""From a document's words and boxes to the network's input. Stored checkpoints depend on it."""
