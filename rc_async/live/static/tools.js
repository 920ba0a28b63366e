// The tool bar. It turns presses on the picture into taps and drags, for the chosen tool.
//
// A tool is made by a function in TOOLS. It has a `label`, a `hint`, and the id of its `panel`. It may have
// `onTap(point, event)`, `onDrag(from, to)`, `onDrop(from, to)`, `reset()`, and `show(state, drag)`, which
// updates its panel and gives the shapes to draw. Points are in the picture's pixels.

import { byId, element, say, set } from "./dom.js";
import { toPicture } from "./overlay.js";
import { goTool, waypointTool } from "./tool-drive.js";
import { floorTool } from "./tool-floor.js";
import { zoneTool } from "./tool-zone.js";

const TOOLS = [goTool, waypointTool, zoneTool, floorTool];
const LONGEST_SLIP_PX = { touch: 24, pen: 24, mouse: 16 }; // On the screen.

export function setUpTools(page) {
  const overlay = byId("overlay");
  const tools = TOOLS.map((make) => make(page));
  const buttons = tools.map((tool) => element("button", { type: "button" }, tool.label));
  let chosen = tools[0];
  let press = null;

  function choose(tool) {
    [chosen, press] = [tool, null];
    for (const other of tools) byId(other.panel).hidden = other.panel !== tool.panel;
    tools.forEach((other, index) => set(buttons[index], { "aria-pressed": other === tool }));
    say("hint", tool.hint);
    byId("panels").scrollTop = 0;
  }

  function dropPress() {
    press = null;
    page.redraw();
  }

  overlay.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary || !page.state) return dropPress();
    press = { from: toPicture(event), to: null, x: event.clientX, y: event.clientY };
    overlay.setPointerCapture(event.pointerId);
  };
  overlay.onpointermove = (event) => {
    if (!press) return;
    const slip = Math.hypot(event.clientX - press.x, event.clientY - press.y);
    if (!press.to && slip <= (LONGEST_SLIP_PX[event.pointerType] ?? LONGEST_SLIP_PX.touch)) return;
    press.to = toPicture(event);
    chosen.onDrag?.(press.from, press.to);
    page.redraw();
  };
  overlay.onpointerup = (event) => {
    if (press?.to) chosen.onDrop?.(press.from, toPicture(event));
    else if (press) chosen.onTap?.(press.from, event);
    dropPress();
  };
  overlay.onpointercancel = dropPress;
  addEventListener("keydown", ({ key }) => key === "Escape" && dropPress());

  tools.forEach((tool, index) => {
    buttons[index].onclick = () => {
      choose(tool);
      page.redraw();
    };
  });
  byId("tools").append(...buttons);
  choose(chosen);

  return {
    show: (state) => byId("sketch").replaceChildren(...(chosen.show?.(state, press?.to && press) ?? [])),
    reset: () => tools.forEach((tool) => tool.reset?.()),
  };
}
