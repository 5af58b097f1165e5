"""An OpenAI-compatible endpoint that adds memory to the operator's own."""
