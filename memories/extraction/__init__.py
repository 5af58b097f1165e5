"""Proposing memories from stored messages: by rules, the encoder and a language model."""
