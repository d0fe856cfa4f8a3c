"""What has changed between two photos of one spot."""
