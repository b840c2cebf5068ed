"""TensorFlow's names, as thin wrappers."""
