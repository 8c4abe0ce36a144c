"""How much work the reading of one call may take."""

import time
from typing import NoReturn

MAX_SECONDS = 6.0  # the launcher waits a little longer
_BASE_STEPS = 100_000
_STEPS_PER_CHARACTER = 6
_EASY_STEPS = 4_000  # and one more for each character
_STEPS_BETWEEN_CLOCKS = 500


class Unreadable(Exception):
    """Some text cannot be followed. The message says why, for the agent."""


class OverBudget(Unreadable):
    """The budget is spent, so nothing more of the call is read."""


class Budget:
    """Keeps the work linear in a call's length, though loops and variables can multiply it.

    Its clock is the processor time of this thread. Waiting for other calls costs nothing.
    """

    def __init__(self, characters: int) -> None:
        self._allowed = _BASE_STEPS + _STEPS_PER_CHARACTER * characters
        self.problem: str | None = None  # why it is spent, once it is
        self._easy = _EASY_STEPS + characters
        self._spent = 0
        self._next_clock = _STEPS_BETWEEN_CLOCKS
        self._deadline = time.thread_time() + MAX_SECONDS

    def spend(self, steps: int) -> None:
        """Count steps, each about as much work as expanding one word. Raises OverBudget."""
        self._spent += steps
        if self._spent < self._next_clock:
            return
        self._next_clock = self._spent + _STEPS_BETWEEN_CLOCKS
        if self._spent > self._allowed:
            self.give_up("its loops or expansions multiply too far to be followed")
        self.check_time()

    def strain(self) -> int:
        """Return 0 while the work is about what the length calls for, then 1, 2 and so on."""
        return self._spent // self._easy

    def check_time(self) -> None:
        if self.is_out_of_time():
            self.give_up("it takes too long to read")

    def give_up(self, problem: str) -> NoReturn:
        self.problem = problem
        raise OverBudget(problem)

    def is_out_of_time(self) -> bool:
        return time.thread_time() > self._deadline
