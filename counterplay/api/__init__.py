"""The Python API. It runs in the user's process, and has all work done by `counterplay.worker` in another."""
