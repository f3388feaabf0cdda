"""What every kind of training shares: samples, loss, optimisers and the loop."""
