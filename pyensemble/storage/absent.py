"""What stands in a loaded model for code of the user's that predicting does not need."""

from typing import Any, NoReturn

from pyensemble.core.errors import StorageError


class Absent:
    """A splitter that was not restored. It prints as that did, and fails when used.

    Attributes
    ----------
    text : how the original printed.
    needs : the names that loading would have had to trust; none if it could not be saved.
    """

    def __init__(self, text: str, needs: tuple[str, ...]) -> None:
        self.text = text
        self.needs = needs

    def __repr__(self) -> str:
        return self.text

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        fix = f"Load the model with trusted={list(self.needs)}, or pass" if self.needs else "Pass"
        raise StorageError(
            f"{getattr(self, '__name__', self.text)} is your own code, which the saved model does "
            f"not hold. {fix} a new control that has it."
        )

    split = get_n_splits = fit_resample = refuse


class AbsentFunction(Absent):
    """A function that was not restored. `name` is empty if it had none."""

    def __init__(self, name: str, text: str, needs: tuple[str, ...]) -> None:
        super().__init__(text, needs)
        if name:
            self.__name__ = name

    __call__ = Absent.refuse
