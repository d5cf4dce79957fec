// The firmware's parser on this machine: prints the requests that it finds in stdin.
#include <stdio.h>

#include "line.h"

int main() {
  LineReader reader;
  Request request;
  for (int byte; (byte = getchar()) != EOF;) {
    if (!reader.take(byte, request)) continue;
    printf("%u %s", request.sequence, request.word);
    for (int i = 0; i < request.count; i++) printf(" %u", request.numbers[i]);
    puts("");
  }
}
