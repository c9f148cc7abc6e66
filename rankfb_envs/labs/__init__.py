"""The teaching labs: the students' notebooks, their checks, and the marking of hand-ins."""
