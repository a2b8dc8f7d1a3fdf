"""Work that must not hold up the keys: counts in a thread, and fits in a child process."""
