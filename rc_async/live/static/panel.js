// The figures beside the picture, and the table of trips.

import { byId, element, fill, say } from "./dom.js";

export function showState(state) {
  const { seen, estimate, pilot, link, field } = state;
  say("delay", estimate?.delay_s == null ? "–" : (1000 * estimate.delay_s).toFixed(0));
  say("gap", estimate ? Math.hypot(estimate.x - seen.x, estimate.y - seen.y).toFixed(0) : "–");
  say("fps", state.fps.toFixed(0));
  say("place-now", state.place ?? "–");
  say("target-now", state.target ?? "–");
  const roundTrip = pilot ? `, ${(1000 * pilot.round_trip_s).toFixed(0)} ms round trip` : "";
  say("link", link?.up ? `Up${roundTrip}` : `Down. ${link?.cause ?? ""}`);
  say("vehicle", state.vehicle);
  say("calibration", describe(pilot?.calibration, state.agent));
  say("floor-state", field.grid ? `Measured, with a grid of ${field.grid.step_m} m` : "Not measured");

  byId("trips").hidden = !state.results.length;
  fill("results", state.results, (results) => results.map(row));
}

function describe(known, agent) {
  if (!known) return ["wait", "naive", "kalman"].includes(agent) ? "The thesis's figures" : "Not learnt yet";
  const step = known.step_px.toFixed(0);
  if (known.power_percent) return `${step} px/s at ${known.power_percent} % power`;
  return `${step} px steps, ${known.turn_deg.toFixed(0)}° turns`;
}

function row({ agent, delay_s: delayS, length, time_s: timeS, off_by: offBy, on_target: isOnTarget }) {
  return element("tr", {},
    element("td", { "data-agent": agent }, agent),
    element("td", {}, delayS === null ? "–" : `${(1000 * delayS).toFixed(0)} ms`),
    element("td", {}, length),
    element("td", {}, `${timeS.toFixed(1)} s`),
    element("td", { "data-tone": isOnTarget ? "good" : "warning" }, offBy ?? "Failed"),
  );
}
