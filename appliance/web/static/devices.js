// Confirmed states, manual control, the pause, and health.

import { post } from "./api.js";
import { badge, button, capital, card, h, muted, redrawn, setText, svg, titled, together } from "./dom.js";
import { slider } from "./slider.js";

const LEFT_TO_RULES = ["toggle", "brighter", "dimmer", "warmer", "cooler"]; // the other buttons and the sliders cover them

const PICTURES = {
  light: () => [
    svg("path", { class: "glow", d: "M36 40L8 90h104L84 40z" }),
    svg("path", { class: "line", d: "M60 40v48M44 90h32" }),
    svg("circle", { class: "bulb", cx: 60, cy: 40, r: 10 }),
    svg("path", { class: "solid", d: "M47 10h26l13 30H34z" }),
  ],
  servo: () => [
    svg("path", { class: "solid", d: "M34 26h50v60H34zM39 58h40v22H39z" }),
    svg("path", { class: "tray slide", d: "M39 31l16-12h40v22L79 53V31zM79 31l16-12" }),
    svg("path", { class: "cover", d: "M34 26l18-13h50v60L84 86h-4V30H34z" }),
    svg("path", { class: "line", d: "M34 26l18-13h50v60L84 86H34V26h50v60M84 26l18-13M53 69h12" }),
    svg("path", { class: "solid slide", d: "M39 31h40v22H39zM53 42h12" }),
  ],
  cover: () => [
    svg("path", { class: "pane", d: "M30 14h60v72H30z" }),
    svg("path", { class: "solid blind", d: "M30 14h60v72H30zM30 26h60M30 38h60M30 50h60M30 62h60M30 74h60" }),
    svg("path", { class: "line", d: "M30 14h60v72H30zM25 14h70" }),
  ],
  switch: () => [
    svg("rect", { class: "solid lit", x: 24, y: 32, width: 72, height: 36, rx: 18 }),
    svg("circle", { class: "solid knob", cx: 42, cy: 50, r: 13 }),
  ],
  number: () => [
    svg("path", { class: "line", d: "M26 76a40 40 0 1 1 68 0" }),
    svg("path", { class: "line needle", d: "M60 55V24" }),
    svg("circle", { class: "solid", cx: 60, cy: 55, r: 5 }),
  ],
  button: () => [svg("rect", { class: "solid", x: 30, y: 20, width: 60, height: 60, rx: 12 }), svg("circle", { class: "line", cx: 60, cy: 50, r: 17 })],
  status: () => [svg("circle", { class: "signal", cx: 60, cy: 50, r: 20 }), svg("circle", { class: "line", cx: 60, cy: 50, r: 26 })],
};

function stateOf(device, { sliders, looks_like }) {
  if (!device.online) return "Offline";
  if (device.state == null) return "Unknown";
  if (looks_like === "number") return `${device.state}${sliders[0].unit}`;
  return capital(device.state) + (device.level > 0 && device.level < 100 ? `, ${device.level}%` : "");
}

/** How far on, open or up its range it is, from 0 to 1. */
function shareOf(device, { sliders }) {
  const range = sliders.find(({ key }) => key === "level");
  if (range && device.level != null) return (device.level - range.least) / (range.most - range.least);
  return Number(["on", "open"].includes(device.state));
}

/** A device, drawn as it last reported itself. */
export function devicePicture(name, can) {
  const drawing = svg("svg", { viewBox: "0 0 120 100", "aria-hidden": "true" }, PICTURES[can.looks_like]());
  const caption = h("span", { class: "muted state" });
  const element = h("figure", { class: "device", "aria-label": titled(name) },
    drawing, h("figcaption", {}, h("strong", {}, titled(name)), caption));
  function update({ status }) {
    const device = status.devices[name];
    if (!device) return;
    drawing.style.setProperty("--level", shareOf(device, can));
    drawing.dataset.state = device.state;
    element.classList.toggle("offline", !device.online);
    element.classList.toggle("unknown", device.state == null);
    setText(caption, stateOf(device, can));
  }
  return { element, update };
}

function deviceCard([name, can]) {
  const picture = devicePicture(name, can);
  const send = (command) => post("command", { device: name, command });
  const sliders = can.sliders.map((range) => slider(titled(name), range, send));
  const buttons = can.words.filter((word) => can.looks_like === "button" || !LEFT_TO_RULES.includes(word)).map((word) => button(titled(word), () => send(word), { "data-repeats": true }));
  const problem = h("p", { class: "problem" });
  const element = h("section", { class: "card stack", "aria-label": `${titled(name)} controls` },
    picture.element, h("div", { class: "segments wrap" }, buttons), sliders.map((each) => each.element), problem);
  function update(state) {
    const device = state.status.devices[name];
    if (!device) return;
    picture.update(state);
    together(sliders)(device);
    setText(problem, capital(device.problem ?? ""));
  }
  return { element, update };
}

function pauseCard() {
  const text = muted();
  // Two buttons, since a double click would undo one that toggles.
  const [pause, resume] = [["Pause", true], ["Resume", false]].map(([verb, paused]) => button(verb, () => post("pause", { paused })));
  const element = h("section", { class: "card row wrap" }, h("div", {}, h("h2", {}, "Gesture control"), text), h("div", { class: "chips" }, pause, resume));
  function update({ status }) {
    [pause.disabled, resume.disabled] = [status.paused, !status.paused];
    resume.classList.toggle("primary", status.paused);
    const idle = status.paused ? "Paused" : status.mode === "observe" ? "Observing" : null;
    setText(text, idle ? `${idle}: gestures drive nothing. The controls below still work.` : "Gestures drive the devices.");
  }
  return { element, update };
}

function healthCard() {
  const list = h("ul", { class: "entries" });
  const draw = redrawn(list, (parts) => parts.map(([title, online, problem, failed]) =>
    h("li", { class: "entry" },
      h("span", {}, h("strong", {}, title), problem && h("small", { class: "muted" }, capital(problem)),
        failed > 0 && h("small", { class: "muted" }, `Failed commands since the start: ${failed}`)),
      online == null ? badge("Not set up") : badge(online ? "Online" : "Offline", online ? "dot good" : "dot bad"))));
  const line = (title, part) => [title, part?.online, part?.problem, part?.failed ?? part?.unsent];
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
      : card("No devices", muted("Add one under [devices] in config.toml.")),
    health.element);
  return { element, update: together(pause, health, devices) };
}
