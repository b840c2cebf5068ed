"""Run, differentiate and save TensorFlow models without TensorFlow."""
