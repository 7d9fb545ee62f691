"""What do people do here? Settings, URLs, pages, commands."""
