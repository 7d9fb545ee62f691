"""Word and HTML documents as Markdown. Nothing here opens a file or a URL."""
