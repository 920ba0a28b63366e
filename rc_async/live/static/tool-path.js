// Path, and Follow.

import { byId, shape } from "./dom.js";
import { whileHeld } from "./hold.js";
import { screenPixel } from "./overlay.js";

const MOST_POINTS = 2000;

function showPanel({ targets }) {
  byId("place").hidden = true;
  byId("clear").disabled = !targets.length;
}

export function pathTool(page) {
  return {
    label: "Path",
    hint: "Draw a line in the picture. The vehicle goes to its start, and drives along it.",
    panel: "drive-panel",
    onDrop({ line }) {
      const stride = Math.ceil(line.length / MOST_POINTS);
      const points = line.filter((_, index) => index % stride === 0).with(-1, line.at(-1));
      page.order({ do: "path", line: points, screen_pixel: screenPixel() });
    },
    onTap: (point) => page.order({ do: "path", line: [point], screen_pixel: screenPixel() }),
    show(state, press) {
      showPanel(state);
      return press ? [shape("polyline", { points: press.line, class: "line" })] : [];
    },
  };
}

export function followTool(page) {
  const read = () => (page.tool === tool && page.press ? { do: "pursue", point: page.press.line.at(-1) } : null);
  const update = whileHeld(page, read);
  const tool = {
    label: "Follow",
    hint: "Press in the picture, and drag. The vehicle follows your finger, and parks where you let go.",
    panel: "drive-panel",
    onTap: update,
    onDrop: update,
    show(state, press) {
      showPanel(state);
      const [cx, cy] = press?.line.at(-1) ?? [];
      return press ? [shape("circle", { cx, cy, r: 4 * screenPixel() })] : [];
    },
  };
  return tool;
}
