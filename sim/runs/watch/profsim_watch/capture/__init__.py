"""What a job did, as plain data that can be stored, recovered after a crash, and written as a scenario."""
