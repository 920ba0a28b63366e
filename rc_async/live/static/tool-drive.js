// Go to, and Waypoint.

import { byId, say } from "./dom.js";
import { headingArrow } from "./overlay.js";

const headingOf = ({ from, to }) => (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;

export const goTool = (page) => driveTool(page, "go", {
  label: "Go to",
  action: "Go",
  hint: "Choose a place in the picture, or type one. Drag from the place to set the way that the vehicle will face.",
});

export const waypointTool = (page) => driveTool(page, "add", {
  label: "Waypoint",
  action: "Add",
  hint: "Each place that you choose is added to the end of the route.",
});

function driveTool(page, verb, { label, action, hint }) {
  const form = byId("place");
  return {
    label,
    hint,
    panel: "drive-panel",
    onTap: (point, event) => page.order({ do: event.shiftKey ? "add" : verb, point }),
    onDrop: (drag, event) => page.order({ do: event.shiftKey ? "add" : verb, point: drag.from, heading_deg: headingOf(drag) }),
    show({ field, targets }, drag) {
      form.hidden = false;
      for (const id of ["x-unit", "y-unit"]) say(id, field.grid ? "m" : "px");
      say("place-action", action);
      byId("clear").disabled = !targets.length;
      form.onsubmit = (event) => {
        event.preventDefault();
        page.order({ do: verb, [field.grid ? "point_m" : "point"]: [form.x.value, form.y.value] });
      };
      return drag ? [headingArrow(drag.from, headingOf(drag))] : [];
    },
  };
}
