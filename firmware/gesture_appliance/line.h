// Lines of the form "SEQUENCE word NUMBER...*CRC". Plain C++, so that it can be fuzzed on a PC.
#pragma once
#include <stdint.h>
#include <string.h>

const uint8_t MAX_LINE = 48;
const uint8_t MAX_NUMBERS = 4;
const uint8_t MAX_WORD = 8;
const uint8_t MAX_DIGITS = 7;
const uint8_t CRC_FIELD = 5;  // a star and four digits

struct Request {
  uint32_t sequence;
  char word[MAX_WORD + 1];
  uint32_t numbers[MAX_NUMBERS];
  uint8_t count;

  bool is(const char *name, uint8_t wanted) const { return count == wanted && !strcmp(word, name); }
};

// CRC-16/CCITT-FALSE
inline void writeCrcField(const char *text, uint8_t length, char *field) {
  uint16_t crc = 0xFFFF;
  for (uint8_t i = 0; i < length; i++) {
    crc ^= uint16_t(uint8_t(text[i])) << 8;
    for (uint8_t bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  }
  field[0] = '*';
  for (uint8_t i = 4; i > 0; i--, crc >>= 4) field[i] = "0123456789ABCDEF"[crc & 15];
}

class LineReader {
 public:
  // True when this byte ends a sound line, which is then in `request`.
  bool take(char byte, Request &request) {
    if (byte == '\r') return false;
    if (byte != '\n') {
      if (length < MAX_LINE) line[length] = byte;
      if (length <= MAX_LINE) length++;
      return false;
    }
    const bool sound = length > CRC_FIELD && length <= MAX_LINE && parse(request);
    length = 0;
    return sound;
  }

 private:
  char line[MAX_LINE];
  uint8_t length = 0;

  // The star before the checksum ends every scan below.
  bool parse(Request &request) const {
    const char *at = line, *end = line + length - CRC_FIELD;
    char field[CRC_FIELD];
    writeCrcField(line, end - line, field);
    if (memcmp(field, end, CRC_FIELD)) return false;
    if (!readNumber(at, request.sequence) || *at++ != ' ') return false;
    uint8_t letters = 0;
    while (letters < MAX_WORD && *at >= 'a' && *at <= 'z') request.word[letters++] = *at++;
    request.word[letters] = 0;
    for (request.count = 0; at != end; request.count++) {
      if (request.count == MAX_NUMBERS || *at++ != ' ') return false;
      if (!readNumber(at, request.numbers[request.count])) return false;
    }
    return letters > 0;
  }

  static bool readNumber(const char *&at, uint32_t &number) {
    uint8_t digits = 0;
    for (number = 0; digits < MAX_DIGITS && *at >= '0' && *at <= '9'; digits++) {
      number = number * 10 + (*at++ - '0');
    }
    return digits > 0;
  }
};
