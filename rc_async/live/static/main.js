// The page draws the server's newest state. Controls only send orders, and change when the state does.

import { connect } from "./connection.js";
import { byId, say } from "./dom.js";
import { clearPicture, drawPicture, drawState } from "./overlay.js";
import { showState } from "./panel.js";
import { setUpSimulation } from "./simulation.js";
import { setUpStop } from "./stop.js";
import { setUpTools } from "./tools.js";

const MESSAGE_MS = 8000;
const RESTART_MESSAGE_MS = 60_000;
const NOT_SENT = "That may not have reached rc-async, because the connection was lost.";

let lost = { words: "" }; // Null while connected.
let ownMessage = ""; // For this viewer alone.
let messageTimer;

// What the controls are given.
const page = {
  state: null,
  tool: null,
  press: null, // On the picture.
  events: new EventTarget(),
  get isConnected() {
    return !lost;
  },
  redraw,
  send: connect({ onState, onPicture: drawPicture, onLost }),
  // Resolves to whether it was carried out. If it was not, the user is told why.
  async order(order) {
    tell("");
    const reply = await page.send(order);
    if (!reply || reply.refusal) tell(reply?.refusal ?? NOT_SENT, MESSAGE_MS);
    return Boolean(reply && !reply.refusal);
  },
  // For an order that is repeated. By the state's time, the server knows one that has been held up.
  async hold(order) {
    const reply = await page.send({ ...order, state_at: page.state.at });
    if (reply && (reply.refusal ?? "") !== ownMessage) tell(reply.refusal ?? "", MESSAGE_MS);
  },
  // Ends whatever is being held.
  interrupt: () => page.events.dispatchEvent(new Event("interrupt")),
  clearMessage: () => tell(""),
};
const brake = setUpStop(page);
const tools = setUpTools(page);
const simulation = setUpSimulation(page);

for (const button of document.querySelectorAll("[data-order]")) {
  button.onclick = () => page.order({ do: button.dataset.order });
}
byId("small-legend").append(document.querySelector(".legend").cloneNode(true));
addEventListener("resize", redraw);
for (const type of ["blur", "contextmenu", "visibilitychange"]) addEventListener(type, (event) => event.defaultPrevented || page.interrupt());

function tell(text, forMs) {
  ownMessage = text;
  clearTimeout(messageTimer);
  if (forMs) messageTimer = setTimeout(tell, forMs, "");
  redraw();
}

function onState(state) {
  const before = page.state;
  [page.state, lost] = [state, null];
  if (before && before.run !== state.run) noteRestart(before);
  brake.deliver();
  redraw();
}

function noteRestart(before) {
  const wasStopped = before.stopped || brake.isOwed;
  clearPicture();
  tools.reset();
  if (wasStopped) brake.stop();
  const held = wasStopped ? " Stop was pressed again for you." : "";
  tell(`rc-async has restarted. The old route and unsaved zones are gone.${held}`, RESTART_MESSAGE_MS);
}

function onLost(words) {
  lost = { words };
  page.interrupt();
  redraw();
}

function whileLost() {
  const stopping = "Stop has not reached the vehicle yet. The page keeps trying.";
  if (lost.words) return ["Not let in", brake.isOwed ? `Stop cannot be sent. ${lost.words}` : lost.words];
  if (!page.state) return ["Connecting", brake.isOwed ? stopping : ""];
  if (page.state.ended) return ["The run has ended", "This page connects again when rc-async starts."];
  return ["Not connected", brake.isOwed ? stopping : "No connection. The picture is old, and the vehicle may be moving."];
}

function showLine(id, line) {
  say(id, line?.text ?? "");
  byId(id).dataset.tone = line?.tone ?? "plain";
}

function redraw() {
  const { state } = page;
  document.body.dataset.mood = lost ? "offline" : state.stopped ? "stopped" : "fine";
  byId("controls").disabled = Boolean(lost);
  byId("release").disabled = Boolean(lost) || !state.stopped || brake.isOwed;
  if (lost) {
    const [status, message] = whileLost();
    showLine("doing", { text: status, tone: "warning" });
    showLine("notice", { text: message, tone: "warning" });
  } else {
    showLine("doing", brake.isOwed ? { text: "Sending Stop", tone: "warning" } : state.status);
    showLine("notice", ownMessage ? { text: ownMessage, tone: "warning" } : state.notice);
  }
  if (!state) return;
  drawState(state);
  showState(state);
  tools.show(state);
  simulation.show(state);
}
