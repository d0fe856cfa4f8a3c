"""All that is stored: structures, their spots, and the visits to each."""
