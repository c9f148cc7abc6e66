"""Simple agents that a better one has to beat."""
