"""The one kind of error that a person is expected to read."""


class InputError(ValueError):
    """A file, setting or dataset cannot be used. The message names the cause."""
