"""Where data comes from: the user's files, a download, or a synthetic stand-in."""
