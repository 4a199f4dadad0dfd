"""The part of training that needs PyTorch."""
