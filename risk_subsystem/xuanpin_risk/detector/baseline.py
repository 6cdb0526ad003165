"""How many negative notes a product usually gets in each hour of the day."""

WARM_UP_HOURS = 22
HALF_LIFE_HOURS = 7 * 24
FIRST_GUESS_A_DAY = 5
FIRST_GUESS_HOURS = 4
LEAST_A_DAY = 1
CYCLE_DOUBT = 30  # Notes that an hour of the day must gather before it is trusted as much as the flat rate.
CLIP_RATIO = 3
CLIP_NOTES = 3


class Baseline:
    """A level that forgets slowly, times a daily cycle that starts flat. Only covered hours are learned."""

    def __init__(self, first_guess_a_day: float = FIRST_GUESS_A_DAY) -> None:
        self.hours = 0
        self._notes = FIRST_GUESS_HOURS * first_guess_a_day / 24
        self._weight = float(FIRST_GUESS_HOURS)
        self._seen = [0.0] * 24
        self._due = [0.0] * 24

    @property
    def warm(self) -> bool:
        return self.hours >= WARM_UP_HOURS

    def usual(self, hour: int) -> float:
        cycle = (self._seen[hour % 24] + CYCLE_DOUBT) / (self._due[hour % 24] + CYCLE_DOUBT)
        return max(cycle * self._notes / self._weight, LEAST_A_DAY / 24)

    def learn(self, hour: int, notes: float) -> None:
        if self.warm:
            notes = min(notes, CLIP_RATIO * self.usual(hour) + CLIP_NOTES)
        kept = 0.5 ** (1 / HALF_LIFE_HOURS)
        self._notes = kept * self._notes + notes
        self._weight = kept * self._weight + 1
        if self.warm:
            self._seen[hour % 24] = kept**24 * self._seen[hour % 24] + notes
            self._due[hour % 24] = kept**24 * self._due[hour % 24] + self._notes / self._weight
        self.hours += 1
