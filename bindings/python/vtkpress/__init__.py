"""Writes compressed VTK files at about the cost of uncompressed ones, and reads them."""
