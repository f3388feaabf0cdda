"""What describes and stores a network. Only `pytorch/` needs PyTorch."""
