"""From the events of a reading to the scenario."""
