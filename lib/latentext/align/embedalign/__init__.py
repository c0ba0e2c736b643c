"""EmbedAlign and EmbedAlign-2."""
