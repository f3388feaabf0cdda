"""What the HTTP API and the review tool share: a port, and a guard against other sites."""
