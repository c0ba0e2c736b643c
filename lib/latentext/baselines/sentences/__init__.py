"""Pretrained sentence encoders, and BERT-flow."""
