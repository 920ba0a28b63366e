// Stop and Release. A Stop is owed until the server has acknowledged it, on however many connections.

import { byId } from "./dom.js";

export function setUpStop(page) {
  let isOwed = false;
  let isUnderWay = false;

  async function deliver(options) {
    if (!isOwed || isUnderWay) return;
    isUnderWay = true;
    const reply = await page.send({ do: "stop" }, options);
    isUnderWay = false;
    if (reply && !reply.refusal) isOwed = false;
    page.redraw();
  }

  function stop() {
    isOwed = true;
    deliver({ isUrgent: true });
    page.interrupt();
    page.clearMessage();
  }

  byId("stop").onpointerdown = byId("stop").onclick = stop;
  byId("release").onclick = () => page.order({ do: "release", stops: page.state.stops });
  // The space bar only ever stops, whichever button has the focus.
  for (const type of ["keydown", "keyup"]) {
    addEventListener(type, (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      if (type === "keydown" && !event.repeat) stop();
    }, true);
  }

  return {
    stop,
    deliver,
    get isOwed() {
      return isOwed;
    },
  };
}
