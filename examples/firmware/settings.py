"""The only file to edit."""

import sys

# The H-bridge's two inputs for each motor. Swap a pair if that wheel turns backwards.
LEFT_PINS = (2, 3) if sys.platform == "rp2" else (25, 26)
RIGHT_PINS = (4, 5) if sys.platform == "rp2" else (32, 33)

# The duty of a forward step, in percent. Aim for about one tag's width in a second.
STEP_PERCENT = 50

# The duty of the 0.1 s turn of L and R, in percent. Aim for about 30 degrees.
TURN_PERCENT = 80

# Raise this if the vehicle veers left, and lower it if it veers right. From -0.5 to 0.5.
TRIM = 0.0
