"""Architects' drawings: plans, elevations and sections, at a scale."""
