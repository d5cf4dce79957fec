"""A light or a servo on a pin: what is known of it, and the requests that drive it."""

from dataclasses import dataclass

from appliance.control.actions import FULL
from appliance.control.protocol import DEGREE, FULL_DUTY
from appliance.control.settings import LightSettings, ServoSettings

Request = tuple[str, tuple[int, ...]]


@dataclass(slots=True, eq=False)
class Light:
    name: str
    settings: LightSettings
    value: int = 0  # the duty last confirmed
    problem: str | None = None

    @property
    def level(self) -> int:
        return round(self.value * FULL / FULL_DUTY)

    def set_up(self) -> Request:
        duty = self.value if self.settings.dimmable else FULL_DUTY * (self.value == FULL_DUTY)
        return "light", (self.settings.pin, int(self.settings.active_low), duty)

    def go_to(self, level: int) -> Request:
        return "set", (self.settings.pin, round(level * FULL_DUTY / FULL))


@dataclass(slots=True, eq=False)
class Servo:
    name: str
    settings: ServoSettings
    value: int  # the angle last confirmed
    problem: str | None = None

    @property
    def level(self) -> int:
        closed, opened = self.settings.closed, self.settings.open
        return min(max(round((self.value / DEGREE - closed) / (opened - closed) * FULL), 0), FULL)

    def set_up(self) -> Request:
        least, most = sorted((self.settings.closed, self.settings.open))
        return "servo", (self.settings.pin, least * DEGREE, most * DEGREE, self.value)

    def go_to(self, level: int, gently: bool = False) -> Request:
        closed, opened, speed = self.settings.closed, self.settings.open, self.settings.speed
        angle = round((closed + (opened - closed) * level / FULL) * DEGREE)
        return "move", (self.settings.pin, angle, (speed + 1) // 2 if gently else speed)


Output = Light | Servo
