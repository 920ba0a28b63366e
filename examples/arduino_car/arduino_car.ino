// The rc-async vehicle protocol, for an Arduino Uno with an L298N or a TB6612.
// docs/arduino.md has the wiring, and docs/protocols.md has the protocol.

struct Motor {
  uint8_t pwm, in1, in2;
};

// ---- Settings ----

// The PWM pin must be 3, 5, 6, 9, 10 or 11. Swap the other two if that wheel turns backwards.
const Motor LEFT = {5, 7, 8};
const Motor RIGHT = {6, 9, 11};

const long BAUD = 9600;       // HC-05 and HM-10 modules are sold at this rate.
const int STEP_PERCENT = 50;  // The duty of a forward step. Aim for about one tag's width.
const int TURN_PERCENT = 80;  // The duty of the turn of L and R. Aim for about 30 degrees.

// ---- End of the settings ----

const int FORWARD_MS = 1000, TURN_MS = 100, LONGEST_MOVE_MS = 2000;
const int LONGEST_LINE = 19;  // Without its ending.
const int MOST_WORDS = 5;
const int NONE = -32767;

// The two spare places hold a \r, and show that a line is too long.
char line[LONGEST_LINE + 2];
uint8_t lineLength = 0;

bool acceptsMoves = false, isMoving = false, stepFollows = false;
int lastSeq = NONE;
unsigned long phaseStartMs, phaseMs;

// Both bridges brake while all three inputs are high.
void runMotor(const Motor &motor, int percent) {
  digitalWrite(motor.in1, percent >= 0);
  digitalWrite(motor.in2, percent <= 0);
  analogWrite(motor.pwm, percent ? (abs(percent) * 255 + 50) / 100 : 255);
}

void startPhase(int leftPercent, int rightPercent, int durationMs) {
  runMotor(LEFT, durationMs ? leftPercent : 0);
  runMotor(RIGHT, durationMs ? rightPercent : 0);
  phaseStartMs = millis();
  phaseMs = durationMs;
}

void brake() {
  startPhase(0, 0, 0);
  isMoving = false;
}

void answer(const char *verb, int seq) {
  Serial.print(verb);
  Serial.print(' ');
  Serial.print(seq);
  Serial.print('\n');
}

// Gives NONE unless the text is an integer. A large one stops growing, so that it cannot overflow.
int parseNumber(const char *text, const char *end) {
  bool isNegative = *text == '-';
  if (isNegative && ++text == end) return NONE;
  int number = 0;
  for (; text < end; text++) {
    if (*text < '0' || *text > '9') return NONE;
    number = min(number, LONGEST_MOVE_MS) * 10 + (*text - '0');
  }
  return isNegative ? -number : number;
}

// Reads each word of the line as a number, and gives the count of words.
int parseWords(int *numbers) {
  int count = 0;
  for (int start = 0, end; start < lineLength; start = end + 1) {
    for (end = start; end < lineLength && line[end] != ' ';) end++;
    if (end == start) continue;
    if (count < MOST_WORDS) numbers[count] = parseNumber(line + start, line + end);
    count++;
  }
  return count;
}

bool isWithin(int number, int least, int most) {
  return least <= number && number <= most;
}

void obeyLine() {
  int numbers[MOST_WORDS] = {NONE, NONE, NONE, NONE, NONE};
  int words = parseWords(numbers);
  int seq = numbers[1], left = numbers[2], right = numbers[3], durationMs = numbers[4];
  if (!isWithin(seq, 0, 99)) return;

  char verb = lineLength <= LONGEST_LINE && line[1] == ' ' ? line[0] : '?';
  bool isStep = words == 2 && (verb == 'F' || verb == 'L' || verb == 'R');
  bool isTimed = words == 5 && verb == 'M' && isWithin(left, -100, 100) && isWithin(right, -100, 100) &&
                 isWithin(durationMs, 0, LONGEST_MOVE_MS);

  if (words == 2 && (verb == 'S' || verb == 'E')) {
    brake();
    acceptsMoves = verb == 'E';
    lastSeq = NONE;
    answer("OK", seq);
  } else if (!acceptsMoves || !(isStep || isTimed)) {
    answer("ERR", seq);
  } else if (seq != lastSeq) {
    lastSeq = seq;
    isMoving = true;
    stepFollows = verb == 'L' || verb == 'R';
    if (isTimed) {
      startPhase(left, right, durationMs);
      answer("GO", seq);
    } else if (stepFollows) {
      int turn = verb == 'R' ? TURN_PERCENT : -TURN_PERCENT;
      startPhase(turn, -turn, TURN_MS);
    } else {
      startPhase(STEP_PERCENT, STEP_PERCENT, FORWARD_MS);
    }
  } else if (!isMoving) {
    answer("OK", seq);
  }
}

void receive(char character) {
  if (character == '\n') {
    if (lineLength && line[lineLength - 1] == '\r') lineLength--;
    obeyLine();
    lineLength = 0;
  } else if (lineLength < sizeof line) {
    line[lineLength++] = character;
  }
}

void endPhase() {
  if (stepFollows) {
    stepFollows = false;
    startPhase(STEP_PERCENT, STEP_PERCENT, FORWARD_MS);
  } else {
    brake();
    answer("OK", lastSeq);
  }
}

void setup() {
  const uint8_t pins[] = {LEFT.in1, LEFT.in2, RIGHT.in1, RIGHT.in2, LEFT.pwm, RIGHT.pwm};
  for (uint8_t pin : pins) {
    digitalWrite(pin, HIGH);  // First, so that no wheel twitches.
    pinMode(pin, OUTPUT);
  }
  Serial.begin(BAUD);
}

// One byte at a time, so that no flood of input can hold back the end of a move.
void loop() {
  // The unsigned difference stays right when millis() wraps, after 49 days.
  if (isMoving && millis() - phaseStartMs >= phaseMs) endPhase();
  if (Serial.available()) receive(Serial.read());
}
