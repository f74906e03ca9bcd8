"""Running a real compiler, and hunting for its faults."""
