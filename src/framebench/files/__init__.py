"""Where files live, how they are written safely, and how users' own files are read."""
