"""Everything that makes a spotter. Only this package imports PyTorch."""
