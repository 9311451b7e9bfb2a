"""The one exception that every layer raises for input that its user can mend."""


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show as it is.

    `field` names the option, form field or column at fault, where there is one.
    """

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
