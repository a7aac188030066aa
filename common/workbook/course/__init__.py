"""Grades a class: from an instructor's download to a gradebook and feedback."""
