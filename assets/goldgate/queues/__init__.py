"""Annotation queues: setting them up, feeding them, watching their health and staffing them."""
