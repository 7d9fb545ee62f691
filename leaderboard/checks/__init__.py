"""The checks on each upload, and the flags that they raise."""
