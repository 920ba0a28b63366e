// An Arduino Uno in simavr, whose clock runs only when it is told to.
//
// Each request on stdin is three bytes (the milliseconds to run, then a count of two bytes) and that many
// bytes for the UART. The reply is a line: the duties of pins 0 to 13 from 0 to 255, or -1 for an input,
// and then each byte that the UART sent.

#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>

enum { CYCLES_PER_MS = 16000, DDRB = 0x24, DDRD = 0x2a };

// For each PWM pin of the ATmega328P: its timer's control register, the bit that connects it, and its compare register.
static const struct {
    int control, bit, compare;
} pwm[14] = {[3] = {0xb0, 5, 0xb4}, [5] = {0x44, 5, 0x48},  [6] = {0x44, 7, 0x47},
             [9] = {0x80, 7, 0x88}, [10] = {0x80, 5, 0x8a}, [11] = {0xb0, 7, 0xb3}};

static uint8_t waiting[1 << 16], sent[1 << 16];
static uint16_t first_waiting, end_of_waiting, sent_count;
static int is_uart_full;

static void on_output(avr_irq_t *irq, uint32_t byte, void *unused) { sent[sent_count++] = byte; }

static void on_flow_control(avr_irq_t *irq, uint32_t value, void *unused) {
    is_uart_full = irq->irq == UART_IRQ_OUT_XOFF && value;
}

static int duty(const avr_t *avr, int pin) {
    const uint8_t *direction = avr->data + (pin < 8 ? DDRD : DDRB), *port = direction + 1;
    if (!(*direction >> pin % 8 & 1)) return -1;
    if (pwm[pin].control && avr->data[pwm[pin].control] >> pwm[pin].bit & 1) return avr->data[pwm[pin].compare];
    return *port >> pin % 8 & 1 ? 255 : 0;
}

int main(int argc, char **argv) {
    static elf_firmware_t firmware;
    if (argc != 2 || elf_read_firmware(argv[1], &firmware)) return 2;
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    firmware.frequency = 1000 * CYCLES_PER_MS;
    avr_load_firmware(avr, &firmware);

    uint32_t flags = 0;  // By default the UART prints its lines, and sleeps in real time when polled.
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_flow_control, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_flow_control, NULL);

    avr_cycle_count_t until = 0;
    for (uint8_t request[3]; fread(request, sizeof request, 1, stdin);) {
        for (int count = request[1] << 8 | request[2]; count; count--) waiting[end_of_waiting++] = getchar();
        for (until += request[0] * CYCLES_PER_MS; avr->cycle < until;) {
            if (!is_uart_full && first_waiting != end_of_waiting)
                avr_raise_irq(uart + UART_IRQ_INPUT, waiting[first_waiting++]);
            if (avr_run(avr) != cpu_Running) return 1;
        }
        printf("uno");
        for (int pin = 0; pin < 14; pin++) printf(" %d", duty(avr, pin));
        for (int index = 0; index < sent_count; index++) printf(" %d", sent[index]);
        sent_count = 0;
        printf("\n");
        fflush(stdout);
    }
}
