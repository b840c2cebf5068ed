"""Files and the content-addressed cache."""
