"""A script for each rule. The parameters of its `main` are its flags."""
