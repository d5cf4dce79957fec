// Directing the simulated figure and cameras.

import { post } from "./api.js";
import { devicePicture } from "./devices.js";
import { badge, button, h, setText, spoken, titled } from "./dom.js";
import { bestView, cameraPicture } from "./live.js";

const EVERYDAY = ["drink", "phone", "talk", "scratch_head", "reach_shelf", "put_on_jacket"];

const group = (title, ...children) => h("div", { role: "group", "aria-label": title }, h("h3", {}, title), children);

function mishapButton(camera, kind, list) {
  const element = button(titled(kind), () => post("demo/camera", { camera, kind, on: element.ariaPressed !== "true" }),
    { "aria-label": `${titled(kind)} ${camera}` });
  return { element, update: ({ scene }) => (element.ariaPressed = scene[list].includes(camera)) };
}

export function demoView({ devices, moves, simulated }) {
  const pictures = Object.entries(devices).map(([name, can]) => devicePicture(name, can));
  const mishaps = simulated.map((camera) => [mishapButton(camera, "block", "blocked"), mishapButton(camera, "unplug", "unplugged")]);
  const buttons = new Map();
  const chips = (names) => h("div", { class: "chips small" }, names.map((name) =>
    buttons.set(name, button(titled(name), () => post("demo/perform", { name }))).get(name)));
  const figure = cameraPicture("The figure");
  const doing = badge("");
  const element = h("section", { class: "card stack" },
    h("div", { class: "row" }, h("h2", {}, "Simulation"), doing),
    h("div", { class: "stage props" }, figure.element, pictures.map((picture) => picture.element)),
    group("Perform a gesture", chips(moves.gestures)),
    group("Everyday movement", chips(EVERYDAY)),
    group("Unknown until taught", chips(moves.untaught)),
    group("Cameras", simulated.map((camera, index) =>
      h("div", { class: "row" }, titled(camera), h("div", { class: "chips small" }, mishaps[index].map((mishap) => mishap.element))))));

  function update(state) {
    if (!state.scene) return;
    figure.draw(bestView(state.bodies));
    setText(doing, `Figure: ${spoken(state.scene.doing)}`);
    for (const [name, chip] of buttons) chip.classList.toggle("active", name === state.scene.doing);
    for (const part of [...pictures, ...mishaps.flat()]) part.update(state);
  }
  return { element, update };
}
