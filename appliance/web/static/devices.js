// Confirmed states, manual control, the pause, and health.

import { post } from "./api.js";
import { attempt, badge, button, capital, card, h, muted, redrawn, setText, svg, titled } from "./dom.js";

const MANUAL_WORDS = ["on", "off", "open", "close", "stop"];

const PICTURES = {
  lamp: () => [
    svg("path", { class: "glow", d: "M36 40L8 90h104L84 40z" }),
    svg("path", { class: "line", d: "M60 40v48M44 90h32" }),
    svg("circle", { class: "bulb", cx: 60, cy: 40, r: 10 }),
    svg("path", { class: "solid", d: "M47 10h26l13 30H34z" }),
  ],
  drawer: () => [
    svg("path", { class: "solid", d: "M34 26h50v60H34zM39 58h40v22H39z" }),
    svg("path", { class: "tray slide", d: "M39 31l16-12h40v22L79 53V31zM79 31l16-12" }),
    svg("path", { class: "cover", d: "M34 26l18-13h50v60L84 86h-4V30H34z" }),
    svg("path", { class: "line", d: "M34 26l18-13h50v60L84 86H34V26h50v60M84 26l18-13M53 69h12" }),
    svg("path", { class: "solid slide", d: "M39 31h40v22H39zM53 42h12" }),
  ],
};

function stateOf({ online, state, level }) {
  if (!online) return "Offline";
  const partly = level > 0 && level < 100 ? `, ${level}%` : "";
  return state ? capital(state) + partly : "Not known yet";
}

/** A lamp or a drawer, drawn as the board last confirmed it. */
export function devicePicture(name, { words }) {
  const drawing = svg("svg", { viewBox: "0 0 120 100", "aria-hidden": "true" }, PICTURES[words.includes("open") ? "drawer" : "lamp"]());
  const caption = h("span", { class: "muted state" });
  const element = h("figure", { class: "device", "aria-label": titled(name) },
    drawing, h("figcaption", {}, h("strong", {}, titled(name)), caption));
  function update({ status }) {
    const device = status.devices[name];
    if (!device) return;
    drawing.style.setProperty("--level", (device.level ?? (["on", "open"].includes(device.state) ? 100 : 0)) / 100);
    element.classList.toggle("offline", !device.online);
    setText(caption, stateOf(device));
  }
  return { element, update };
}

function deviceCard([name, can]) {
  const picture = devicePicture(name, can);
  const send = (command) => post("command", { device: name, command });
  let touched = -Infinity;
  const slider = can.levels && h("input", {
    type: "range", min: 0, max: 100, step: 5, value: 0, "aria-label": `${titled(name)} level`,
    oninput: () => (touched = Infinity),
    onchange: () => {
      touched = performance.now();
      attempt(h("span"), () => send(slider.value));
    },
  });
  const buttons = MANUAL_WORDS.filter((word) => can.words.includes(word)).map((word) => button(capital(word), () => send(word)));
  const element = h("section", { class: "card stack", "aria-label": `${titled(name)} controls` },
    picture.element, h("div", { class: "segments" }, buttons), slider);
  function update(state) {
    picture.update(state);
    if (slider && performance.now() - touched > 2000) slider.value = state.status.devices[name]?.level ?? 0;
  }
  return { element, update };
}

function pauseCard() {
  let paused;
  const text = muted();
  const toggle = button("", () => post("pause", { paused: !paused }));
  const element = h("section", { class: "card row" }, h("div", {}, h("h2", {}, "Gesture control"), text), toggle);
  function update({ status }) {
    paused = status.paused;
    setText(toggle, paused ? "Resume" : "Pause");
    toggle.classList.toggle("primary", paused);
    setText(text, paused ? "Paused: gestures drive nothing. The controls below still work." : "Gestures drive the devices.");
  }
  return { element, update };
}

function healthCard() {
  const list = h("ul", { class: "entries" });
  const draw = redrawn(list, (parts) => parts.map(([title, online, problem]) =>
    h("li", { class: "entry" },
      h("span", {}, h("strong", {}, title), !online && problem && h("small", { class: "muted" }, capital(problem))),
      online == null ? badge("Not set up") : badge(online ? "Online" : "Offline", online ? "dot good" : "dot bad"))));
  const line = (title, part) => [title, part?.online, part?.problem];
  const lines = (kind, parts) => Object.entries(parts).map(([name, part]) => line(`${kind} ${name}`, part));
  const update = ({ status }) =>
    draw([...lines("Board", status.boards), line("MQTT broker", status.broker), ...lines("Camera", status.cameras)]);
  return { element: card("Health", list), update };
}

export function devicesView(catalogue) {
  const [pause, health, devices] = [pauseCard(), healthCard(), Object.entries(catalogue.devices).map(deviceCard)];
  const element = h("div", { class: "stack" },
    pause.element,
    devices.length
      ? h("div", { class: "devices" }, devices.map((device) => device.element))
      : card("No devices", muted("Add a light or a servo under [devices] in config.toml.")),
    health.element);
  return { element, update: (state) => [pause, health, ...devices].forEach((part) => part.update(state)) };
}
