"""The commands of `hairline` that work on photos and on the library, a file each."""
