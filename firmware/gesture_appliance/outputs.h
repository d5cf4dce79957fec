// The pins. A function that returns false has changed nothing. Angles are in 1/100 degree.
#pragma once
#include <Arduino.h>

const uint8_t FIRST_PIN = 2;
const uint8_t PIN_END = 20;

void beginOutputs();
void runServos();
void runBlinks();
void releaseAllBut(uint32_t pinMask);

// `duty` and `angle` count only if the pin is not yet set up so: the board knows best.
bool setUpLight(uint8_t pin, uint32_t activeLow, uint32_t duty);
bool setUpServo(uint8_t pin, uint32_t least, uint32_t most, uint32_t angle);

bool setLight(uint8_t pin, uint32_t duty);
bool blinkLight(uint8_t pin, uint32_t times, uint32_t onMs, uint32_t offMs);
bool moveServo(uint8_t pin, uint32_t angle, uint32_t degreesPerSecond);
bool stopServo(uint8_t pin);
uint16_t valueOf(uint8_t pin);
bool isMoving(uint8_t pin);
