// Measuring the floor by a rectangle that lies on it.

import { byId, shape } from "./dom.js";
import { label, screenPixel } from "./overlay.js";

const middle = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Round the rectangle from the first corner picked, towards whichever of its neighbours was picked sooner.
function inOrder(picked) {
  if (picked.length < 4) return picked;
  const [x, y] = middle(picked);
  const round = picked.toSorted((a, b) => Math.atan2(a[1] - y, a[0] - x) - Math.atan2(b[1] - y, b[0] - x));
  const [origin, next, far, last] = round.map((_, index) => round[(round.indexOf(picked[0]) + index) % 4]);
  return picked.indexOf(next) < picked.indexOf(last) ? [origin, next, far, last] : [origin, last, far, next];
}

function practiceRectangle([corners, sides]) {
  const sizes = sides.map((side, index) => label(middle(corners.slice(index, index + 2)), `${side} m`, -14));
  return [shape("polygon", { points: corners, class: "tape" }), ...sizes];
}

function sketch(corners) {
  const dots = corners.map(([cx, cy]) => shape("circle", { cx, cy, r: 5 * screenPixel() }));
  const origin = corners.length ? [label(corners[0], "origin", -16)] : [];
  if (corners.length < 4) return [...dots, ...origin];
  const sides = [label(middle([corners[0], corners[1]]), "side x", 14), label(middle([corners[0], corners[3]]), "side y", 14)];
  return [shape("polygon", { points: corners, class: "floor" }), ...dots, ...origin, ...sides];
}

export function floorTool(page) {
  const form = byId("floor-panel");
  let history = [[]]; // The corners after each tap.
  const picked = () => history.at(-1);

  form.onsubmit = async (event) => {
    event.preventDefault();
    const order = { do: "floor", corners: inOrder(picked()), sides_m: [form.x.value, form.y.value] };
    if (await page.order(order)) history = [[]];
  };
  byId("undo-floor").onclick = () => {
    if (history.length > 1) history.pop();
    else page.order({ do: "undo_floor" });
    page.redraw();
  };

  return {
    label: "Floor",
    hint: "Choose the four corners of a rectangle on the floor, in any order. Then type its sides.",
    panel: "floor-panel",
    // A further tap moves the nearest corner.
    onTap(point) {
      const nearest = picked().toSorted((a, b) => distance(a, point) - distance(b, point))[0];
      history.push(picked().length < 4 ? [...picked(), point] : picked().with(picked().indexOf(nearest), point));
    },
    reset: () => (history = [[]]),
    show({ simulation, can_undo_floor: canUndoFloor }) {
      byId("set-floor").disabled = picked().length < 4;
      byId("undo-floor").disabled = history.length === 1 && !canUndoFloor;
      return [...(simulation ? practiceRectangle(simulation.rectangle) : []), ...sketch(inOrder(picked()))];
    },
  };
}
