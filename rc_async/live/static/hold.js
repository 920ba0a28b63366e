// Orders that last only while something is held: a key, a stick, or a finger on the picture.

const REPEAT_MS = 100; // The vehicle stops by itself when they stop coming.

// `read` gives the order for what is held now, or null. After any interruption, the user must let go and press again.
export function whileHeld(page, read) {
  let isSending = false;
  let mustLetGo = true;

  function update() {
    const order = read();
    mustLetGo = Boolean(order) && (mustLetGo || !page.isConnected || document.hidden);
    const wasSending = isSending;
    isSending = Boolean(order) && !mustLetGo;
    if (isSending) page.hold(order);
    else if (wasSending) page.send({ do: "let_go" });
    mustLetGo ||= isSending && page.state.stopped;
  }

  page.events.addEventListener("interrupt", () => {
    mustLetGo = true;
    update();
  });
  setInterval(update, REPEAT_MS);
  return update;
}
