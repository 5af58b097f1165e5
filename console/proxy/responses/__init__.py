"""The Responses API, translated to and from chat completions, which every endpoint speaks."""
