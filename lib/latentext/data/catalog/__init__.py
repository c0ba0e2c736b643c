"""The built-in datasets: their declarations and their own formats."""
