"""The little of PyTorch that gives a loop its length and its batches."""
