"""From a photo to its crack mask: model files, onnxruntime, tiles."""
