"""Reading an upload, in order: `multipart`, `unpack`, `parse`, `form_overrides`.

On a task board, `result_files` and `parse_results` take the place of `parse`.
The submit page keeps a `file_list` as a `pending` upload, and shows it in `rows`.
"""
