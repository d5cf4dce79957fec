// Talking to the daemon.

const RETRY_MS = 1500;
const SILENCE_MS = 5000;
const TRY_AGAIN_LATER = 1013;

// Users choose the keys, and "constructor" is a fair name for a camera.
const bare = (_, value) =>
  value && Object.getPrototypeOf(value) === Object.prototype ? Object.setPrototypeOf(value, null) : value;

async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The appliance does not answer; check that it is running");
  });
  if (response.status === 401) location.reload();
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return JSON.parse(text, bare);
}

export const get = (path) => request(path);

let seen = 0; // the daemon's own time at its last word, by which it drops a command that is late

export const post = (path, body = {}, signal = undefined) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json", Seen: seen }, body: JSON.stringify(body), signal });

const tabs = new BroadcastChannel("logged out"); // the others' sockets would stay open
tabs.onmessage = () => location.reload();

export async function logOut() {
  await post("logout");
  tabs.postMessage(null);
  location.reload();
}

/** Asks for the next state only once the last is drawn, so a hidden page asks for nothing. */
export function watch(onState, onLost) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live`);
  let silence;
  const giveUp = (event) => {
    clearTimeout(silence);
    socket.onclose = socket.onmessage = socket.onopen = null;
    socket.close();
    onLost(event?.code === TRY_AGAIN_LATER ? event.reason : null);
    setTimeout(() => watch(onState, onLost), RETRY_MS);
  };
  const ask = () => {
    if (!socket.onmessage) return;
    socket.send("next");
    silence = setTimeout(giveUp, SILENCE_MS);
  };
  socket.onopen = ask;
  socket.onclose = giveUp;
  socket.onmessage = async ({ data }) => {
    clearTimeout(silence);
    try {
      const state = JSON.parse(data, bare);
      seen = state.now;
      await onState(state);
    } finally {
      requestAnimationFrame(ask);
    }
  };
}
