"""The one kind of error that users are shown."""


class ApplianceError(Exception):
    """A mistake that the user can mend. The message gives the cause, then the remedy."""
