"""Handouts: how an instructor makes and revises one, and how a student takes its updates."""
