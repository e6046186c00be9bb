"""What a variable of the program can hold."""
