"""What the three safe profilers share: PyTorch's recorder, driven by the safe policy. It needs no trainer."""
