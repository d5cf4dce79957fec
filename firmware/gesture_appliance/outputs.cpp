#include "outputs.h"

#include <util/atomic.h>

namespace {

const uint8_t FULL_DUTY = 255;
const uint16_t MAX_ANGLE = 18000;
const uint16_t MAX_SPEED = 600;
const uint8_t MAX_BLINKS = 20;
const uint16_t MAX_BLINK_MS = 2000;
const uint16_t SHORTEST_US = 544, LONGEST_US = 2400;  // as in Arduino's Servo library
const uint8_t OVERHEAD_US = 6;  // from the timer's match to the pin going low
const uint8_t FRAME_MS = 20;
const uint8_t SETTLE_FRAMES = 15;  // a loaded servo lags behind its pulses
const uint8_t TICKS_PER_US = F_CPU / 8 / 1000000;

enum Kind : uint8_t { UNUSED, LIGHT, LIGHT_ACTIVE_LOW, SERVO };

struct Output {
  Kind kind;
  uint16_t value;  // a duty or an angle
  uint16_t least, most, target, step;
  uint8_t framesLeft;  // of pulses, once at the target; 0 is at rest
  uint8_t edgesLeft;   // of a blinking light, which is lit while this is odd
  uint16_t onMs, offMs, edgeAt;
};

Output outputs[PIN_END];
uint32_t frameAt;

// In each frame Timer1 sends the moving servos their pulses, one after the other.
volatile uint16_t pulseTicks[PIN_END];
volatile uint8_t pulsing = PIN_END;

void startNextPulse(uint8_t pin) {
  while (pin < PIN_END && !pulseTicks[pin]) pin++;
  pulsing = pin;
  if (pin == PIN_END) return;
  digitalWrite(pin, HIGH);
  OCR1A = TCNT1 + pulseTicks[pin];
  pulseTicks[pin] = 0;
}

// A pulse cut short would be an order to go elsewhere.
void finishPulses() {
  while (pulsing != PIN_END) {}
}

bool isLight(uint8_t pin) { return outputs[pin].kind == LIGHT || outputs[pin].kind == LIGHT_ACTIVE_LOW; }

bool canShow(uint8_t pin, uint32_t duty) {
  const bool dims = pin == 3 || pin == 5 || pin == 6 || pin == 11;
  return duty == 0 || duty == FULL_DUTY || (dims && duty < FULL_DUTY);
}

void show(uint8_t pin, uint8_t duty) {
  analogWrite(pin, outputs[pin].kind == LIGHT ? duty : FULL_DUTY - duty);
}

}  // namespace

ISR(TIMER1_COMPA_vect) {
  if (pulsing == PIN_END) return;
  digitalWrite(pulsing, LOW);
  startNextPulse(pulsing + 1);
}

void beginOutputs() {
  TCCR1A = 0;
  TCCR1B = _BV(CS11);  // free running, at an eighth of the clock
  TIMSK1 = _BV(OCIE1A);
  TCCR2A |= _BV(WGM21);  // pins 3 and 11 dim at 976 Hz too, like 5 and 6: less flicker
}

void runServos() {
  if (pulsing != PIN_END || millis() - frameAt < FRAME_MS) return;
  frameAt = millis();
  for (uint8_t pin = FIRST_PIN; pin < PIN_END; pin++) {
    Output &servo = outputs[pin];
    if (!servo.framesLeft) continue;
    const int16_t gap = servo.target - servo.value, step = servo.step;
    if (!gap) servo.framesLeft--;
    servo.value += constrain(gap, -step, step);
    const uint32_t span = uint32_t(LONGEST_US - SHORTEST_US) * TICKS_PER_US;
    pulseTicks[pin] = (SHORTEST_US - OVERHEAD_US) * TICKS_PER_US + span * servo.value / MAX_ANGLE;
  }
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    startNextPulse(FIRST_PIN);
    TIFR1 = _BV(OCF1A);  // a match from before this pulse must not end it
  }
}

void runBlinks() {
  const uint16_t now = millis();
  for (uint8_t pin = FIRST_PIN; pin < PIN_END; pin++) {
    Output &light = outputs[pin];
    if (!light.edgesLeft) continue;
    if (uint16_t(now - light.edgeAt) < (light.edgesLeft & 1 ? light.onMs : light.offMs)) continue;
    light.edgeAt = now;
    show(pin, --light.edgesLeft & 1 ? FULL_DUTY : 0);
  }
}

void releaseAllBut(uint32_t pinMask) {
  for (uint8_t pin = FIRST_PIN; pin < PIN_END; pin++) {
    if (pinMask >> pin & 1) continue;
    setLight(pin, 0);
    outputs[pin] = Output();
  }
}

bool setUpLight(uint8_t pin, uint32_t activeLow, uint32_t duty) {
  if (activeLow > 1 || !canShow(pin, duty)) return false;
  const Kind kind = activeLow ? LIGHT_ACTIVE_LOW : LIGHT;
  if (outputs[pin].kind == kind) return true;
  finishPulses();
  outputs[pin] = Output{kind};
  digitalWrite(pin, activeLow ? duty == 0 : duty != 0);  // before it is driven, or a relay clicks
  return setLight(pin, duty);
}

bool setUpServo(uint8_t pin, uint32_t least, uint32_t most, uint32_t angle) {
  if (least > most || most > MAX_ANGLE) return false;
  Output &servo = outputs[pin];
  if (servo.kind == SERVO) {
    angle = servo.value;
  } else {
    digitalWrite(pin, LOW);
    pinMode(pin, OUTPUT);
  }
  servo = Output{SERVO, uint16_t(constrain(angle, least, most)), uint16_t(least), uint16_t(most)};
  return true;
}

bool setLight(uint8_t pin, uint32_t duty) {
  if (!isLight(pin) || !canShow(pin, duty)) return false;
  outputs[pin].value = duty;
  outputs[pin].edgesLeft = 0;
  show(pin, duty);
  return true;
}

// It counts as off throughout, which is how it ends whatever becomes of the daemon.
bool blinkLight(uint8_t pin, uint32_t times, uint32_t onMs, uint32_t offMs) {
  if (!isLight(pin) || times > MAX_BLINKS || max(onMs, offMs) > MAX_BLINK_MS) return false;
  Output &light = outputs[pin];
  light.value = 0;
  light.edgesLeft = times ? 2 * times - 1 : 0;
  light.onMs = onMs;
  light.offMs = offMs;
  light.edgeAt = millis();
  show(pin, times ? FULL_DUTY : 0);
  return true;
}

bool moveServo(uint8_t pin, uint32_t angle, uint32_t degreesPerSecond) {
  Output &servo = outputs[pin];
  if (servo.kind != SERVO || angle < servo.least || angle > servo.most) return false;
  if (degreesPerSecond < 1 || degreesPerSecond > MAX_SPEED) return false;
  servo.target = angle;
  servo.step = degreesPerSecond * FRAME_MS / 10;
  servo.framesLeft = SETTLE_FRAMES;
  return true;
}

bool stopServo(uint8_t pin) {
  outputs[pin].framesLeft = 0;
  return outputs[pin].kind == SERVO;
}

uint16_t valueOf(uint8_t pin) { return outputs[pin].value; }

bool isMoving(uint8_t pin) { return outputs[pin].framesLeft; }
