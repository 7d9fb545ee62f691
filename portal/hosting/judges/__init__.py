"""Setting up LLM judges."""
