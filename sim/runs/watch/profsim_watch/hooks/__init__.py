"""Wrappers around PyTorch and the trainers, which tell the session what they see."""
