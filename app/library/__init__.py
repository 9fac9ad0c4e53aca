"""The public library. The command line and the page call these functions, and none below."""
