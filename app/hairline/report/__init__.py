"""PDF reports. Import it only to make one: fpdf2 takes longer to load than a photo takes to inspect."""
