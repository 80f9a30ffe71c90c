"""The errors that Twite raises on purpose."""


class TwiteError(Exception):
    """A problem with input, a KB or a model. The message says what to do about it."""


class UsageError(TwiteError, ValueError):
    """An option or argument that Twite cannot accept."""


def cannot_read(name: object, error: Exception) -> TwiteError:
    return TwiteError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}")
