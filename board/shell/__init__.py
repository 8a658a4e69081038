"""What holds of the whole board design: its one reading, its one clock, and where data may go."""
