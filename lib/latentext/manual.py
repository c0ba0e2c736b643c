"""`python -m latentext.manual` writes the manual's generated pages."""

from latentext.experiment.manual import main

if __name__ == "__main__":
    main()
