"""Trainers, which run the loop for the program."""
