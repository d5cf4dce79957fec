"""What a status light shows, wherever it is attached."""

from abc import abstractmethod
from enum import IntEnum

from appliance.core.errors import ApplianceError
from appliance.devices.actions import Abilities, Action, DeviceState
from appliance.devices.device import Cue, Device
from appliance.devices.memory import Remembered


class Sign(IntEnum):
    OFF = 0
    LISTENING = 1
    DONE = 2
    FAILED = 3


_HOLD_S = {Sign.DONE: 0.6, Sign.FAILED: 1.5}
_NO_COMMANDS = "a status light takes no commands; name another device"
BEEP_S = 0.1  # a buzzer says once that it is listening


class StatusAbilities(Abilities):
    def __init__(self) -> None:
        super().__init__((), _NO_COMMANDS, looks_like="status", has_state=False, off_level=None)

    def _read(self, text: str) -> Action:
        raise ApplianceError(_NO_COMMANDS)


class Signaller(Device):
    """A cue shows for a moment, and then `listening` or nothing does."""

    sign = Sign.OFF
    _listening = False
    _cue_ends = 0.0

    @abstractmethod
    def _show(self, now: float) -> None:
        """`sign` has just been set."""

    def state(self) -> DeviceState:
        return DeviceState(None)

    def send(self, action: Action, ticket: int) -> None:
        self.settle(ticket, _NO_COMMANDS)

    def remembered(self) -> Remembered:
        return Remembered()

    def recall(self, memory: Remembered) -> None:
        """It begins dark."""

    def listen(self, listening: bool) -> None:
        self._listening = listening
        if listening or self.sign is Sign.LISTENING:
            self._change(Sign(listening))

    def cue(self, cue: Cue) -> None:
        self._change(Sign[cue.name])

    def _end_cue(self, now: float, buzzer: bool) -> bool:
        """True if one has ended."""
        if self.sign not in _HOLD_S or now < self._cue_ends:
            return False
        self._change(Sign(self._listening and not buzzer))
        return True

    def _change(self, sign: Sign) -> None:
        now = self._around.clock()
        self.sign, self._cue_ends = sign, now + _HOLD_S.get(sign, 0.0)
        self._show(now)
