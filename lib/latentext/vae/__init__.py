"""Sentence autoencoders. Start at llamavae.py, optimus.py or lstm.py."""
