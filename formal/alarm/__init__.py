"""A flip in a guarded word raises the alarm before anything is released."""
