"""The exercises' checks, a module for each lab."""
