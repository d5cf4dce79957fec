"""A light or a servo on a pin: what is known of it, and the requests that drive it."""

from dataclasses import dataclass

from appliance.devices.actions import FULL
from appliance.devices.arduino.protocol import DEGREE, FULL_DUTY, MAX_ANGLE
from appliance.devices.settings import LightSettings, ServoSettings

Request = tuple[str, tuple[int, ...]]


@dataclass(slots=True, eq=False)
class Light:
    MAX_VALUE = FULL_DUTY

    name: str
    settings: LightSettings
    value: int = 0  # the duty last confirmed
    problem: str | None = None

    @property
    def level(self) -> int:
        return round(self.value * FULL / FULL_DUTY)

    @property
    def buzzing(self) -> bool:
        """It was left dimmed, and the config now says that it may be on a relay."""
        return not self.settings.dimmable and 0 < self.value < FULL_DUTY

    def set_up(self) -> Request:
        duty = 0 if self.buzzing else self.value
        return "light", (self.settings.pin, int(self.settings.active_low), duty)

    def go_to(self, level: int) -> Request:
        return "set", (self.settings.pin, round(level * FULL_DUTY / FULL))


@dataclass(slots=True, eq=False)
class Servo:
    MAX_VALUE = MAX_ANGLE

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
