"""The manual's reference pages, which are written from the code by `python -m latentext.manual`."""
