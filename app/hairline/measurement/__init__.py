"""From a mask and its photo to measured cracks."""
