"""The CPU back end: kernel generators, the thread pool and the code loader."""
