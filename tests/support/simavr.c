// An ATmega328P in real time: simavr FIRMWARE.hex PIN_LOG [BOOTLOADER.hex]
// Its serial port is stdin and stdout, and SIGUSR1 resets it. The log has a line for each change
// of a pin, "microseconds pin level", where a level of -1 is a pin that is not driven.
#include <fcntl.h>
#include <signal.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_hex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MHZ = 16, SLICE_US = 2000, PINS = 20 };

static avr_t *avr;
static FILE *pin_log;
static int latch[PINS], driven[PINS], logged[PINS], uart_full;
static volatile sig_atomic_t reset_wanted;
static const struct { char name; int first, count; } ports[] = {{'D', 0, 8}, {'B', 8, 6}, {'C', 14, 6}};

static void log_pin(int pin) {
  int level = driven[pin] ? latch[pin] : -1;
  if (level != logged[pin]) fprintf(pin_log, "%.2f %d %d\n", (double)avr->cycle / MHZ, pin, level);
  logged[pin] = level;
}

static void on_level(avr_irq_t *irq, uint32_t value, void *pin) {
  latch[(long)pin] = value & 1;
  log_pin((long)pin);
}

static void on_direction(avr_irq_t *irq, uint32_t mask, void *port) {
  for (int bit = 0; bit < ports[(long)port].count; bit++) {
    int pin = ports[(long)port].first + bit;
    driven[pin] = mask >> bit & 1;
    log_pin(pin);
  }
}

static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) { putchar(value); }
static void on_flow(avr_irq_t *irq, uint32_t value, void *full) { uart_full = (long)full; }
static void on_signal(int number) { reset_wanted = 1; }
static void no_sleep(avr_t *unused, avr_cycle_count_t cycles) {}
static avr_irq_t *uart(int irq) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq); }
static avr_irq_t *port_irq(int port, int irq) {
  return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(ports[port].name), irq);
}

static uint32_t load(const char *path) {
  ihex_chunk_p chunks;
  int count = read_ihex_chunks(path, &chunks);
  if (count < 1) exit(2);
  for (int i = 0; i < count; i++) memcpy(avr->flash + chunks[i].baseaddr, chunks[i].data, chunks[i].size);
  return chunks[0].baseaddr;
}

static void reset(void) {
  avr_reset(avr);
  avr_regbit_set(avr, avr->reset_flags.extrf);
  uint32_t quiet = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &quiet);
  memset(latch, 0, sizeof latch);
  for (long port = 0; port < 3; port++) {
    on_direction(NULL, 0, (void *)port);
    // simavr passes on changes only, and keeps the values from before the reset.
    for (int irq = 0; irq < IOPORT_IRQ_COUNT; irq++) port_irq(port, irq)->value = 0;
  }
  uart_full = reset_wanted = 0;
}

static double wall_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(int count, char **arguments) {
  signal(SIGUSR1, on_signal);
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->frequency = MHZ * 1000000;
  avr->sleep = no_sleep;
  load(arguments[1]);
  if (count > 3) avr->reset_pc = load(arguments[3]);
  avr->codeend = avr->flashend;
  pin_log = fopen(arguments[2], "a");
  memset(logged, -1, sizeof logged);
  for (long port = 0; port < 3; port++) {
    avr_irq_register_notify(port_irq(port, IOPORT_IRQ_DIRECTION_ALL), on_direction, (void *)port);
    for (long bit = 0; bit < ports[port].count; bit++) {
      avr_irq_register_notify(port_irq(port, bit), on_level, (void *)(ports[port].first + bit));
    }
  }
  avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_byte, NULL);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_flow, (void *)0);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_flow, (void *)1);
  fcntl(0, F_SETFL, O_NONBLOCK);
  reset();
  for (double due = wall_us();;) {
    if (reset_wanted) reset();
    for (uint64_t end = avr->cycle + SLICE_US * MHZ; avr->cycle < end;) {
      if (avr_run(avr) == cpu_Crashed) return 1;
    }
    fflush(pin_log);  // first, so that whoever reads an answer finds its effect
    fflush(stdout);
    for (uint8_t byte; !uart_full;) {
      int got = read(0, &byte, 1);
      if (got == 0) return 0;
      if (got < 0) break;
      avr_raise_irq(uart(UART_IRQ_INPUT), byte);
    }
    double ahead = (due += SLICE_US) - wall_us();
    if (ahead > 0) usleep(ahead);
    if (ahead < -20 * SLICE_US) due = wall_us();  // on a busy machine, run slow rather than in bursts
  }
}
