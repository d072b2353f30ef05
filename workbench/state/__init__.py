"""What one visitor has made, and how it is kept."""
