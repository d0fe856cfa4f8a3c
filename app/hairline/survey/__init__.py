"""Many photos at once: found, inspected, remembered, ranked and exported."""
