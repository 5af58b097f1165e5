"""The embedder, the encoder and the language model. Each is called outside locks."""
