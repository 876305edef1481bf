"""The limit on work. It counts operations, never seconds, so that verdicts do not depend on the machine."""

# An operation is one operator on small values. Large matrices and long numbers count as many.
EVALUATION_WORK = 300_000  # for all the trials of one claim
PROOF_WORK = 60_000  # for one route to a proof
SCREENING_WORK = 20_000  # for the one trial that tells whether a reading is worth more
STEP_WORK = 100_000  # for all the readings, premises and repairs of one step together
REPAIR_WORK = 40_000  # for its repairs, where the readings have left less
LARGEST_EXPONENT = 1000
LARGEST_NUMBER_BITS = 200_000


class Exhausted(Exception):
    """A limit was reached. Nothing follows about the claim."""


class TooLarge(Exhausted):
    """A number outgrew the limit at one point. Another point may do."""


class Budget:
    def __init__(self, operations: int) -> None:
        self.left = self.operations = operations

    @property
    def spent(self) -> int:
        return self.operations - self.left

    def spend(self, operations: int = 1) -> None:
        self.left -= operations
        if self.left < 0:
            raise Exhausted
