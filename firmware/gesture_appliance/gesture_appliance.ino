// Lights and servos on an Uno or Nano. The daemon says what is on each pin: nothing here needs
// editing. docs/serial-protocol.md describes the conversation.
#include <avr/sleep.h>

#include "line.h"
#include "outputs.h"

const uint16_t VERSION = 1;
const uint16_t SILENCE_MS = 1000;  // four missed heartbeats

LineReader reader;
bool fresh = true;  // no session has begun since the reset
bool inSession = false;
uint32_t heardAt;

void reply(const Request &request, const char *word, uint16_t first, uint16_t second) {
  char line[MAX_LINE];
  const uint8_t length = sprintf(line, "%lu %s %u %u", request.sequence, word, first, second);
  writeCrcField(line, length, line + length);
  Serial.write(line, length + CRC_FIELD);
  Serial.write('\n');
}

// Outside a session commands are refused, so one that was held up on its way cannot act late.
void endSession() {
  inSession = false;
  for (uint8_t pin = FIRST_PIN; pin < PIN_END; pin++) stopServo(pin);
}

bool drive(const Request &request) {
  const uint32_t *n = request.numbers;
  if (request.count == 0 || n[0] < FIRST_PIN || n[0] >= PIN_END) return false;
  const uint8_t pin = n[0];
  if (request.is("light", 3)) return setUpLight(pin, n[1], n[2]);
  if (request.is("servo", 4)) return setUpServo(pin, n[1], n[2], n[3]);
  if (request.is("set", 2)) return setLight(pin, n[1]);
  if (request.is("blink", 4)) return blinkLight(pin, n[1], n[2], n[3]);
  if (request.is("move", 3)) return moveServo(pin, n[1], n[2]);
  if (request.is("stop", 1)) return stopServo(pin);
  return request.is("get", 1);
}

void answer(const Request &request) {
  if (request.is("hello", 0)) {
    endSession();
    reply(request, "hello", VERSION, fresh);
  } else if (request.is("use", 1)) {
    releaseAllBut(request.numbers[0]);
    fresh = false;
    inSession = true;
    reply(request, "ok", 0, 0);
  } else if (!inSession) {
    reply(request, "idle", 0, 0);
  } else if (request.is("ping", 0)) {
    reply(request, "ok", 0, 0);
  } else if (drive(request)) {
    reply(request, "ok", valueOf(request.numbers[0]), isMoving(request.numbers[0]));
  } else {
    reply(request, "bad", 0, 0);
  }
}

void setup() {
  Serial.begin(115200);
  beginOutputs();
  set_sleep_mode(SLEEP_MODE_IDLE);
}

void loop() {
  if (inSession && millis() - heardAt > SILENCE_MS) endSession();
  runServos();
  runBlinks();
  Request request;
  if (!Serial.available()) {
    sleep_mode();  // until the next byte or timer tick
  } else if (reader.take(Serial.read(), request)) {
    heardAt = millis();
    answer(request);
  }
}
