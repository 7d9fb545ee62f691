"""Reading an upload, in order: `multipart`, `unpack`, `parse`, `form_overrides`.

The submit page keeps a `file_list` as a `pending` upload, and shows it in `rows`.
"""
