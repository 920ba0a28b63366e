// The WebSocket to the run. It reconnects for as long as the page is open.

const SILENT_MS = 2500; // The server speaks at least four times a second.
const URGENT_MS = 700;
const RETRY_MS = 400;
const ADDRESS = new URL(`live${location.search}`, location.href).href;

// `onLost` is given the server's words if it turns the page away.
export function connect({ onState, onPicture, onLost }) {
  const awaited = new Map();
  let socket = null;
  let silence;
  let lastId = 0;

  // Resolves to the reply, after the state that shows the order's effect, or to null if the connection is lost.
  // A connection that is slow to answer an urgent order is replaced.
  function send(order, { isUrgent = false } = {}) {
    if (socket?.readyState !== WebSocket.OPEN) return Promise.resolve(null);
    const id = ++lastId;
    socket.send(JSON.stringify({ ...order, id }));
    if (isUrgent) setTimeout(() => awaited.has(id) && giveUp(0), URGENT_MS);
    return new Promise((resolve) => awaited.set(id, resolve));
  }

  // A hidden tab gets no animation frames, so it stops asking.
  function askForPicture(on) {
    requestAnimationFrame(() => on.readyState === WebSocket.OPEN && on.send('{"do": "picture"}'));
  }

  function expectNews() {
    clearTimeout(silence);
    silence = setTimeout(giveUp, SILENT_MS, 0);
  }

  function giveUp(pauseMs) {
    clearTimeout(silence);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    for (const resolve of awaited.values()) resolve(null);
    awaited.clear();
    onLost("");
    setTimeout(open, pauseMs);
  }

  function take({ data, target }) {
    expectNews();
    if (typeof data !== "string") {
      createImageBitmap(data)
        .then((bitmap) => (target === socket ? onPicture(bitmap) : bitmap.close()))
        .finally(() => askForPicture(target));
      return;
    }
    const message = JSON.parse(data);
    if (!("reply" in message)) return onState(message);
    awaited.get(message.reply)?.(message);
    awaited.delete(message.reply);
  }

  // A plain request goes first. It learns why the page is refused, and browsers do not slow its retries down.
  async function open() {
    try {
      const response = await fetch(ADDRESS, { signal: AbortSignal.timeout(SILENT_MS) });
      const words = await response.text();
      if (response.ok) return openSocket();
      onLost(words);
    } catch {
      onLost("");
    }
    setTimeout(open, RETRY_MS);
  }

  function openSocket() {
    socket = new WebSocket(ADDRESS.replace("http", "ws"));
    socket.onopen = ({ target }) => askForPicture(target);
    socket.onclose = () => giveUp(RETRY_MS);
    socket.onmessage = take;
    expectNews();
  }

  open();
  return send;
}
