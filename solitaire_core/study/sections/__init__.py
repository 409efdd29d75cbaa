"""A report's sections. Each class measures its tables and shows them."""
