"""Serving people: named items that come and go, and rankings kept in one shared file."""

from rankfb_agents.recommender.catalogue import Standing
from rankfb_agents.recommender.service import Recommender

__all__ = ["Recommender", "Standing"]
