// Directing the simulated figures and cameras.

import { post } from "./api.js";
import { devicePicture } from "./devices.js";
import { button, h, muted, segments, setText, spoken, titled, together } from "./dom.js";
import { bestView, cameraPicture } from "./live.js";

const EVERYDAY = ["drink", "phone", "talk", "scratch_head", "reach_shelf", "walk"];

const group = (title, ...children) => h("div", { role: "group", "aria-label": title }, h("h3", {}, title), children);
const chips = (buttons) => h("div", { class: "chips small" }, buttons);

let who = 0;

function faultButton(camera, kind, list) {
  const element = button(titled(kind), () => post("demo/camera", { camera, kind, on: element.ariaPressed !== "true" }),
    { "aria-label": `${titled(kind)} ${camera}` });
  return { element, update: ({ scene }) => (element.ariaPressed = scene[list].includes(camera)) };
}

export function demoView({ devices, moves, simulated, figures }) {
  const pictures = Object.entries(devices).map(([name, can]) => devicePicture(name, can));
  const faults = simulated.map((camera) => [faultButton(camera, "block", "blocked"), faultButton(camera, "unplug", "unplugged")]);
  const buttons = new Map();
  const performers = (names) => chips(names.map((name) =>
    buttons.set(name, button(titled(name), () => post("demo/perform", { name, who }))).get(name)));
  const placed = Object.keys(devices).filter((name) => devices[name].at);
  const figure = cameraPicture("The figure");
  const script = segments("Script", [[true, "Script"], [false, "By hand"]], (on) => post("demo/script", { on }));
  const person = segments("Who", [[0, "Left figure"], [1, "Right figure"]], (index) => (who = index));
  const doing = muted();
  const element = h("section", { class: "card stack small" },
    h("div", { class: "row" }, h("h2", {}, "Simulation"), script.element),
    h("div", { class: "stage props" }, figure.element, pictures.map((picture) => picture.element)),
    figures > 1 && person.element,
    doing,
    group("Perform a gesture", performers(moves.gestures)),
    placed.length > 0 && group("Point at", chips(placed.map((name) =>
      button(titled(name), () => post("demo/perform", { name, who, point: true }), { "aria-label": `Point at ${spoken(name)}` })))),
    group("Everyday movement", performers(EVERYDAY)),
    group("Unknown until taught", performers(moves.untaught)),
    group("Cameras", simulated.map((camera, index) =>
      h("div", { class: "row" }, titled(camera), chips(faults[index].map((fault) => fault.element))))));
  doing.classList.add("doing");

  function update(state) {
    const { scene } = state;
    if (!scene) return;
    who = Math.min(who, scene.doing.length - 1);
    figure.draw(bestView(state.bodies));
    script.show(scene.scripted);
    person.show(who);
    const now = scene.doing[who].map(spoken).join(", then ");
    setText(doing, scene.scripted ? `Now: ${now}. The script plays until you press something.` : `Now: ${now}. The script is stopped.`);
    for (const [name, chip] of buttons) chip.classList.toggle("active", name === scene.doing[who][0]);
    together(pictures, ...faults)(state);
  }
  return { element, update };
}
