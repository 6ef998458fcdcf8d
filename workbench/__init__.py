"""Neuroservo's computation: steps, flows, files, learning, dynamics, labs and lessons."""
