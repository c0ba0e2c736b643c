"""What a word representation of your own starts from."""
