"""The parts of `judging.worker`, which is the way in."""
