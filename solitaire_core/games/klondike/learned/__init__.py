"""The learned player: it plans through the cards that it knows, to the position that its network values most."""
