"""Agents that use the context of a round."""
