"""The kinds of feedback. Each owns its spaces, its checks, its sampler and its wording."""
