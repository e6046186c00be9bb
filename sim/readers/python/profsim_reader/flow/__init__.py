"""Paths through the program: forks, joins and loops."""
