// The keyboard, the joystick on the screen, and a gamepad. Each reads as [turn, forward], from -1 to 1.

import { byId } from "./dom.js";

const KEYS = {
  ArrowUp: [0, 1], KeyW: [0, 1],
  ArrowDown: [0, -1], KeyS: [0, -1],
  ArrowLeft: [-1, 0], KeyA: [-1, 0],
  ArrowRight: [1, 0], KeyD: [1, 0],
};
const WITHOUT_SHIFT = 0.5;
const DEAD_ZONE = 0.2;

const clamp = (value) => Math.min(Math.max(value, -1), 1);
const pastDeadZone = (value) => (Math.sign(value) * Math.max(Math.abs(clamp(value)) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);

export function keyboard(isActive, onChange) {
  const held = new Set();
  let scale = WITHOUT_SHIFT;

  function take(event) {
    scale = event.shiftKey ? 1 : WITHOUT_SHIFT;
    // A shortcut or a menu can swallow the release of a key.
    if (event.metaKey || event.ctrlKey || event.altKey) held.clear();
    else if (event.type === "keyup") held.delete(event.code);
    else if (event.code in KEYS && isActive() && !event.target.matches("input")) {
      event.preventDefault();
      if (event.repeat) return;
      held.add(event.code);
    }
    onChange();
  }

  for (const type of ["keydown", "keyup"]) addEventListener(type, take);
  for (const type of ["blur", "contextmenu"]) addEventListener(type, () => held.clear());
  return () => [0, 1].map((axis) => scale * clamp([...held].reduce((sum, code) => sum + KEYS[code][axis], 0)));
}

export function joystick(onChange, onMove) {
  const pad = byId("joystick");
  let [pointer, position] = [null, [0, 0]];

  function move({ pointerId, clientX, clientY }) {
    if (pointerId !== pointer) return;
    const { x, y, width } = pad.getBoundingClientRect();
    const reach = width / 2;
    position = [(clientX - x - reach) / reach, (y + reach - clientY) / reach].map(pastDeadZone);
    onMove();
  }

  pad.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pad.setPointerCapture((pointer = event.pointerId));
    move(event);
    onChange();
  };
  pad.onpointermove = move;
  pad.onlostpointercapture = ({ pointerId }) => {
    if (pointerId === pointer) [pointer, position] = [null, [0, 0]];
    onChange();
  };
  pad.oncontextmenu = (event) => event.preventDefault();
  return () => position;
}

// The left stick. In another mapping, these axes may be pedals, which rest at one end.
export function gamepad() {
  if (!document.hasFocus()) return [0, 0];
  const pads = [...(navigator.getGamepads?.() ?? [])].filter((pad) => pad?.mapping === "standard");
  return pads.map(({ axes: [x, y] }) => [x, -y].map(pastDeadZone)).find((stick) => stick.some(Boolean)) ?? [0, 0];
}
