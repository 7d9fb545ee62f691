"""Judging with a language model.

Only `client`, `providers`, `classify_errors` and the `*_model` modules import pydantic-ai, which
needs seconds and 150 MB to load. Import them where a request is about to be sent, and nowhere else.
"""
