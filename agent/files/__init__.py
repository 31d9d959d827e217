"""Files in and out: attachments, the brief, and the whole case. See docs/files.md."""
