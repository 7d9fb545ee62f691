"""Reading an upload, in order: `multipart`, `unpack`, `parse`, `form_overrides`."""
