// The simulator's controls.

import { byId, say, set } from "./dom.js";

const AGENT_HINTS = {
  wait: "After each step, it waits until the picture shows that step.",
  naive: "It treats the late picture as the present. Raise the delay, and watch.",
  kalman: "It extends the path that it has seen, so it cannot predict its own turns.",
  predictive: "It predicts the present from the late picture and the commands sent since.",
};

export function setUpSimulation(page) {
  const agents = byId("agents").children;
  const slider = byId("true-delay");
  let isHeld = false;
  let isScroll = false;
  let unanswered = 0;

  for (const button of agents) button.onclick = () => page.order({ do: "agent", agent: button.dataset.agent });

  // A browser moves the slider to a finger at once, and only later finds that the finger is scrolling.
  slider.onpointerdown = () => ([isHeld, isScroll] = [true, false]);
  slider.onpointercancel = () => ([isHeld, isScroll] = [false, true]);
  slider.onkeydown = () => (isScroll = false);
  // The change event follows this one, and needs the value that the user chose.
  addEventListener("pointerup", () => setTimeout(() => (isHeld = false), 100));
  slider.onchange = async () => {
    if (isScroll || slider.valueAsNumber === page.state.simulation.delay_ms) return;
    unanswered += 1;
    await page.order({ do: "delay", delay_ms: slider.valueAsNumber });
    unanswered -= 1;
    page.redraw();
  };

  function show({ agent, simulation }) {
    byId("simulation").hidden = !simulation;
    if (!simulation) return;
    for (const button of agents) set(button, { "aria-pressed": button.dataset.agent === agent });
    say("agent-hint", AGENT_HINTS[agent] ?? "");
    const isChoosing = isHeld || unanswered > 0;
    if (!isChoosing) slider.value = simulation.delay_ms;
    const choice = isChoosing && slider.valueAsNumber !== simulation.delay_ms ? ` → ${slider.value} ms` : "";
    say("true-delay-text", `${simulation.delay_ms} ms${choice}`);
  }

  return { show };
}
