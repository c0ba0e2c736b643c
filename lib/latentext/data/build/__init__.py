"""From datasets and users' files to corpora, language pairs, dictionaries and tasks."""
