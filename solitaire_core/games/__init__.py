"""The games, and the deals that users bring to them."""
