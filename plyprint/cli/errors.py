"""An error that is the user's to mend, in one line."""

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from games.formats.movetext import printable

LONGEST = 4000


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


def _fields_at_fault(error: ValidationError) -> str:
    """Settings go by their variables' names. Values are left out, as they may be secrets."""
    settings = next((model for model in BaseSettings.__subclasses__() if model.__name__ == error.title), None)
    faults = []
    for fault in error.errors():
        name = ".".join(map(str, fault["loc"]))
        if settings:
            name = settings.model_config["env_prefix"] + name.upper()
        faults.append(f"{name}: {fault['msg']}" if name else fault["msg"])
    return "; ".join(faults)
