// Arduino's core calls this before setup(). It makes millis() wrap 200 ms after the boot.

#include <Arduino.h>

extern volatile unsigned long timer0_millis;

void initVariant() { timer0_millis = -200UL; }
