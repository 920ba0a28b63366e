// Drive, and Learn. They share the controls for driving by hand.

import { byId, say } from "./dom.js";
import { whileHeld } from "./hold.js";
import { gamepad, joystick, keyboard } from "./sticks.js";

const KEEP_WAITING_MS = 2000;

export function handTools(page) {
  const isActive = () => tools.includes(page.tool);
  const update = whileHeld(page, read);
  const sticks = [keyboard(isActive, update), joystick(update, read), gamepad];

  function read() {
    const [turn, forward] = sticks.map((stick) => stick()).find((stick) => stick.some(Boolean)) ?? [0, 0];
    byId("joystick").style.setProperty("--turn", turn);
    byId("joystick").style.setProperty("--forward", forward);
    return isActive() && (turn || forward) ? { do: page.tool.verb, forward, turn } : null;
  }

  function show({ clip, picture_age_s: pictureAgeS }) {
    const isLearning = page.tool === learn;
    const isRecording = clip.recorded_s !== null;
    byId("record").hidden = !isLearning;
    byId("record").disabled = pictureAgeS === null;
    byId("record").dataset.order = isRecording ? "save_clip" : "record_clip";
    say("record", isRecording ? `Save the clip, ${clip.recorded_s.toFixed(0)} s` : "Record a clip");
    say("hand-hint", page.tool.caution);
    byId("clip").hidden = !(isLearning && clip.command);
    const isNew = byId("clip-command").textContent !== (clip.command ?? "");
    say("clip-command", clip.command ?? "");
    // The joystick must not move under a finger.
    if (isNew && !read()) byId("clip").scrollIntoView({ block: "nearest" });
    return [];
  }

  const drive = {
    label: "Drive",
    verb: "drive",
    caution: "Hold the joystick, the arrow keys, WASD, or a gamepad's left stick.",
    hint: "Steer by the blue arrow. The vehicle stops short of edges and zones. Shift gives the keys full speed.",
    panel: "hand-panel",
    show,
  };
  const learn = {
    ...drive,
    label: "Learn",
    verb: "drive_unseen",
    caution: "Unseen, it ignores edges and zones.",
    hint: "For a vehicle with no tag. Record a clip, and drive all over the floor for a minute, with the joystick or the arrow keys.",
  };
  const tools = [drive, learn];
  setInterval(() => page.tool === learn && page.send({ do: "keep_waiting" }), KEEP_WAITING_MS);
  return tools;
}
