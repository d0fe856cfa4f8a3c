"""From a photo to its result: the pipeline, corrections, and the serialiser."""
