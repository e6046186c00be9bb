"""What is known of the packages that programs import."""
