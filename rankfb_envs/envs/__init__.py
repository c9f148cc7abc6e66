"""The Gymnasium, PettingZoo and vector interfaces to the model's kernels."""
