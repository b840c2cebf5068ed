"""The tape and graph gradients, from the same rules."""
