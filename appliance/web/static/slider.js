// A slider that only a deliberate movement sets. The input is for the keyboard and screen readers:
// left to take touches itself, it jumps to a finger that only means to scroll.

import { attempt, h, setText } from "./dom.js";

const DRAG_PX = 10;
const THUMB_PX = 24;
const ANSWER_MS = 2000; // for which it shows what was asked, before it follows the device again

export function slider(name, { key, label, least: min, most: max, step, unit }, send) {
  const shown = h("output", { class: "muted" });
  const input = h("input", { type: "range", min, max, step, "aria-label": `${name} ${label.toLowerCase()}`, onchange: commit });
  let press = null, asked = -Infinity;

  function show(value) {
    setText(shown, value == null ? "Unknown" : `${value}${unit}`);
    input.classList.toggle("unknown", value == null);
  }

  function commit() {
    asked = performance.now();
    show(input.value);
    attempt(h("span"), () => send(`${input.value}${unit}`).catch((error) => {
      asked = -Infinity;
      throw error;
    }));
  }

  function follow({ clientX }) {
    const { left, width } = input.getBoundingClientRect();
    input.value = min + ((max - min) * (clientX - left - THUMB_PX / 2)) / (width - THUMB_PX);
    show(input.value);
  }

  const track = h("div", {
    class: "track",
    onpointerdown(event) {
      if (event.button || input.disabled) return;
      press = { x: event.clientX, y: event.clientY, from: input.classList.contains("unknown") ? null : input.value, dragging: event.pointerType === "mouse" };
      track.setPointerCapture(event.pointerId);
      if (press.dragging) follow(event);
    },
    onpointermove(event) {
      if (!press) return;
      press.dragging ||= Math.abs(event.clientX - press.x) > Math.max(DRAG_PX, 2 * Math.abs(event.clientY - press.y));
      if (press.dragging) follow(event);
    },
    onpointerup: () => press?.dragging && input.value !== press.from && commit(),
    onlostpointercapture: () => (press = null),
    onpointercancel: () => (press = null),
  }, input);

  function update(device) {
    input.disabled = !device.online;
    if (press || performance.now() - asked < ANSWER_MS) return;
    input.value = device[key] ?? min;
    show(device[key]);
  }
  return { element: h("div", { class: "slider" }, h("div", { class: "row" }, h("span", {}, label), shown), track), update };
}
