"""The one store behind the library, surveys and drafts, and the settings."""
