"""From messages to memories: intake, extraction, grounding and admission."""
