// Drawing, selecting and removing keep-out zones.

import { byId, shape } from "./dom.js";
import { screenPixel } from "./overlay.js";

const REACH_PX = 12; // On the screen, so that a finger can select a thin zone.
const rectangle = ([x, y], [toX, toY]) => [[x, y], [toX, y], [toX, toY], [x, toY]];
const context = document.createElement("canvas").getContext("2d");

function isAt({ outline }, [x, y]) {
  const path = new Path2D(`M${outline}Z`);
  context.lineWidth = 2 * REACH_PX * screenPixel();
  return context.isPointInPath(path, x, y) || context.isPointInStroke(path, x, y);
}

export function zoneTool(page) {
  let selected = null; // Its corners, since another viewer may change the list.
  const isSelected = (zone) => String(zone.corners) === String(selected);

  byId("remove-zone").onclick = () => page.order({ do: "remove_zone", polygon: selected });

  return {
    label: "Zone",
    hint: "Drag in the picture to draw a keep-out zone. Choose a zone to remove it.",
    panel: "zone-panel",
    // Each tap selects the next of the zones that overlap there.
    onTap(point) {
      const here = page.state.field.zones.filter((zone) => isAt(zone, point));
      selected = here[(here.findLastIndex(isSelected) + 1) % here.length]?.corners ?? null;
    },
    async onDrop({ from, to }) {
      const polygon = rectangle(from, to);
      if (await page.order({ do: "zone", polygon })) selected = polygon;
    },
    reset: () => (selected = null),
    show(state, drag) {
      const zone = state.field.zones.find(isSelected);
      byId("remove-zone").disabled = !zone;
      byId("save-zones").disabled = !state.can_save_zones;
      if (drag) return [shape("polygon", { points: rectangle(drag.from, drag.to), class: "zone" })];
      return zone ? [shape("polygon", { points: zone.outline, class: "selected" })] : [];
    },
  };
}
