"""Judging with a language model.

Only `client`, `providers` and `classify` import pydantic-ai, which takes seconds and 150 MB to
load: import them where a request is about to be sent, and nowhere else.
"""
