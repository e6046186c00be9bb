"""What the text of a project shows, with nothing read as a program."""
