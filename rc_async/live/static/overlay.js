// What is drawn over the camera's picture, in that picture's pixels.

import { byId, fill, say, set, shape } from "./dom.js";

const svg = byId("overlay");
const canvas = byId("picture");
const ARROW = "M13 0L-9 10L-4 0L-9-10Z";
const DOT = "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0";
const HEADING = "M11 0H38M29-7L38 0L29 7";
const SIGMAS = 2;
const OLD_PICTURE_S = 2;
let px = 1; // One pixel of the screen.

export const screenPixel = () => px;

// `below` is in pixels of the screen.
export const label = ([x, y], text, below = 0) => shape("text", { x, y: y + below * px }, text);

export const headingArrow = ([x, y], degrees) =>
  shape("path", { d: HEADING, class: "heading", transform: `translate(${x} ${y}) rotate(${degrees}) scale(${px})` });

export function toPicture({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y].map((value) => Math.round(value * 10) / 10);
}

export function drawPicture(bitmap) {
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    set(canvas, { width: bitmap.width, height: bitmap.height });
  }
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
}

export function clearPicture() {
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
}

export function drawState(state) {
  const [width, height] = state.size;
  const { boundary, zones, margins, grid } = state.field;
  svg.parentElement.style.setProperty("--shape", width / height);
  px = width / svg.clientWidth;
  svg.style.setProperty("--px", `${px}px`);
  // Whole numbers are pixel centres.
  set(svg, { viewBox: `-0.5 -0.5 ${width} ${height}` });
  set(byId("outside"), { d: boundary.length ? `M-1-1H${width}V${height}H-1ZM${boundary}Z` : "" });
  set(byId("boundary"), { points: boundary });
  set(byId("margins"), { d: margins.map((outline) => `M${outline}Z`).join("") });
  fill("zones", zones, () => zones.map(({ outline }) => shape("polygon", { points: outline })));
  fill("grid", [grid, px], () => (grid ? gridShapes(grid) : []));
  fill("trails", state.trails, (trails) => trails.map(({ agent, points }) => shape("polyline", { points, "data-agent": agent })));
  set(byId("plan"), { points: state.pilot?.path ?? [] });
  drawTargets(state);
  drawVehicle(state);
  sayPictureAge(state.picture_age_s);
}

function sayPictureAge(ageS) {
  const isOld = ageS > OLD_PICTURE_S;
  canvas.classList.toggle("old", isOld);
  say("picture-age", ageS === null ? "No camera picture" : isOld ? `The picture is ${ageS.toFixed(0)} s old` : "");
}

function gridShapes({ lines, axes }) {
  const [alongX, origin, alongY] = axes;
  const nameAxis = (end, name) => label(end.map((value, axis) => (value + origin[axis]) / 2), name);
  return [
    ...lines.map(({ points }) => shape("polyline", { points })),
    ...lines.map((line) => set(label(line.points[0], line.label), { class: "tick" })),
    shape("polyline", { points: axes, class: "axes" }),
    shape("circle", { cx: origin[0], cy: origin[1], r: 5 * px, id: "origin" }),
    nameAxis(alongX, "x"),
    nameAxis(alongY, "y"),
  ];
}

function drawTargets({ targets, headings, reached, pilot }) {
  const r = Math.max(pilot?.tolerance_px ?? 0, 11 * px);
  const circle = ([cx, cy], kind) => shape("circle", { cx, cy, r, class: kind });
  fill("targets", [targets, headings, reached, r, px], () => [
    ...targets.flatMap((target, index) => (headings[index] === null ? [] : [headingArrow(target, headings[index])])),
    ...targets.flatMap((target, index) => [circle(target, "next"), label(target, index + 1)]),
    ...(reached ? [circle(reached.target, reached.on_target ? "reached" : "missed")] : []),
  ]);
}

function drawVehicle({ seen, estimate, pilot, size }) {
  byId("seen").style.display = seen ? "" : "none";
  byId("estimate").style.display = seen && estimate ? "" : "none";
  if (!seen) return;
  const r = Math.max(0.78 * (pilot?.tag_px ?? 0), 16 * px);
  const isStale = seen.ago_s > 1;
  const lateS = (estimate?.delay_s ?? 0) + (isStale ? seen.ago_s : 0);
  const away = estimate && estimate.y > seen.y + r / 2 ? -1 : 1; // The two labels keep apart.
  const place = (element, x, y, text) => {
    element.textContent = text;
    set(element, { x: Math.min(Math.max(x, 40 * px), size[0] - 40 * px), y });
  };
  const [ring, seenLabel] = byId("seen").children;
  byId("seen").classList.toggle("stale", isStale);
  set(ring, { cx: seen.x, cy: seen.y, r });
  place(seenLabel, seen.x, seen.y + away * (r + 12 * px), lateS ? `${lateS.toFixed(2)} s ago` : "seen");
  if (!estimate) return;

  const { x, y, heading_rad: heading, spread: [xx, xy, yy] } = estimate;
  const [ellipse, arrow, nowLabel] = byId("estimate").children;
  const turned = (radians) => `translate(${x} ${y}) rotate(${(radians * 180) / Math.PI})`;
  const [mean, split] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
  const [rx, ry] = [mean + split, mean - split].map((variance) => SIGMAS * Math.sqrt(Math.max(variance, 0)));
  set(ellipse, { rx, ry, transform: turned(Math.atan2(2 * xy, xx - yy) / 2) });
  set(arrow, { d: heading === null ? DOT : ARROW, transform: `${turned(heading ?? 0)} scale(${px})` });
  place(nowLabel, x, y - away * (r + 12 * px), "now");
}
