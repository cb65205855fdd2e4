"""lspci in each of its forms."""
