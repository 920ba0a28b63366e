// The tool bar. It turns presses on the picture into taps and drags, for the chosen tool.
//
// A tool is made by a function in TOOLS. It has a `label`, a `hint`, and the id of its `panel`. It may have
// `onTap(point, event)`, `onDrop(drag, event)`, `reset()`, and `show(state, drag)`, which updates its panel and gives
// the shapes to draw. A drag has `from`, `to`, and the `line` between them. Points are in the picture's pixels.

import { byId, element, say, set } from "./dom.js";
import { toPicture } from "./overlay.js";
import { goTool, waypointTool } from "./tool-drive.js";
import { floorTool } from "./tool-floor.js";
import { handTools } from "./tool-hand.js";
import { followTool, pathTool } from "./tool-path.js";
import { zoneTool } from "./tool-zone.js";

const TOOLS = [goTool, waypointTool, pathTool, followTool, handTools, zoneTool, floorTool];
const LONGEST_SLIP_PX = { touch: 24, pen: 24, mouse: 16 }; // On the screen.

export function setUpTools(page) {
  const overlay = byId("overlay");
  const tools = TOOLS.flatMap((make) => make(page));
  const buttons = tools.map((tool) => element("button", { type: "button" }, tool.label));

  function showChoice() {
    const { tool } = page;
    for (const other of tools) byId(other.panel).hidden = other.panel !== tool.panel;
    tools.forEach((other, index) => set(buttons[index], { "aria-pressed": other === tool }));
    say("hint", tool.hint);
    byId("panels").scrollTop = 0;
  }

  function dropPress() {
    page.press = null;
    page.redraw();
  }

  overlay.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary || !page.state) return dropPress();
    const from = toPicture(event);
    page.press = { from, to: null, line: [from], x: event.clientX, y: event.clientY };
    overlay.setPointerCapture(event.pointerId);
  };
  overlay.onpointermove = (event) => {
    const { press } = page;
    if (!press) return;
    press.line.push(toPicture(event));
    const slip = Math.hypot(event.clientX - press.x, event.clientY - press.y);
    if (!press.to && slip <= (LONGEST_SLIP_PX[event.pointerType] ?? LONGEST_SLIP_PX.touch)) return;
    press.to = press.line.at(-1);
    page.redraw();
  };
  overlay.onpointerup = (event) => {
    const { press, tool } = page;
    if (press?.to) tool.onDrop?.(press, event);
    else if (press) tool.onTap?.(press.from, event);
    dropPress();
  };
  overlay.onpointercancel = dropPress;
  overlay.oncontextmenu = (event) => page.press && event.preventDefault();
  addEventListener("keydown", ({ key }) => key === "Escape" && dropPress());

  tools.forEach((tool, index) => {
    buttons[index].onclick = () => {
      [page.tool, page.press] = [tool, null];
      page.interrupt();
      showChoice();
      page.redraw();
    };
  });
  byId("tools").append(...buttons);
  page.tool = tools[0];
  showChoice();

  return {
    show: (state) => byId("sketch").replaceChildren(...(page.tool.show?.(state, page.press?.to && page.press) ?? [])),
    reset: () => tools.forEach((tool) => tool.reset?.()),
  };
}
