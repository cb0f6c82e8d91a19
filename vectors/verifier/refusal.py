"""How a check says no."""

from collections.abc import Iterator
from contextlib import contextmanager


class InvalidError(Exception):
    """The input is refused. `step` is the docs' name for the step that refused it."""

    step = ""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise InvalidError(otherwise)


@contextmanager
def step(name: str) -> Iterator[None]:
    try:
        yield
    except InvalidError as error:
        error.step = name
        raise
