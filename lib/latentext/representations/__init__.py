"""The public import path of `WordNetwork`."""
