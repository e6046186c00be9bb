"""Lightning's side of ScheduledProfiler."""
