"""Tells the user's errors from bugs, and words them in one line."""

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsError

from games.errors import UserError
from games.formats.movetext import printable

LONGEST = 4000


def is_users(error: BaseException) -> bool:
    """Return whether the cause is the user's input, settings, files or network, rather than a bug."""
    if isinstance(error, BaseExceptionGroup):
        return all(map(is_users, error.exceptions))
    if isinstance(error, ValidationError):
        causes = (fault.get("ctx", {}).get("error") for fault in error.errors())
        return bool(_settings_class(error)) or all(isinstance(cause, UserError) for cause in causes)
    return isinstance(error, UserError | OSError | SettingsError)


def one_line(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return one_line(error.exceptions[0])
    if isinstance(error, ValidationError):
        text = _fields_at_fault(error)
    elif isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    else:
        text = str(error)
    return printable(text, LONGEST)


def _settings_class(error: ValidationError) -> type[BaseSettings] | None:
    return next((model for model in BaseSettings.__subclasses__() if model.__name__ == error.title), None)


def _fields_at_fault(error: ValidationError) -> str:
    """Name settings by their variables. Values are left out, as they may be secrets."""
    settings, faults = _settings_class(error), []
    for fault in error.errors():
        name = ".".join(map(str, fault["loc"]))
        if settings:
            name = settings.model_config["env_prefix"] + name.upper()
        faults.append(f"{name}: {fault['msg']}" if name else fault["msg"])
    return "; ".join(faults)
