"""What Python does with values, whatever syntax asks for it: operators, containers, loops and errors."""
