// The walk test: how well people were seen on each patch of floor. It is kept in this page alone.

import { POORLY_SEEN, WELL_SEEN } from "./condition.js";
import { button, h, muted, redrawn, setText, svg } from "./dom.js";

const PATCH = 0.5; // m
const LONGEST_GAP_MS = 15000; // whoever is gone for longer has left
const GRADES = { well: "Seen well", poorly: "Seen poorly", badly: "Gestures are missed", lost: "Lost from view" };

const patches = new Map();
let running = false, last = null;

function patchAt(place) {
  const [column, row] = place.map((metres) => Math.floor(metres / PATCH)), key = `${column} ${row}`;
  if (!patches.has(key)) patches.set(key, { column, row, samples: 0, quality: 0, cameras: 0 });
  return patches.get(key);
}

function note(people) {
  for (const { position, quality, cameras } of people) {
    const patch = patchAt(position);
    patch.samples += 1;
    patch.quality += quality;
    patch.cameras += cameras.length;
  }
  if (!people.length) return last && (last.lost = true);
  const now = performance.now(), [{ position }] = people;
  // Nobody knows the way of someone who was lost and found again, so it is taken to be straight.
  if (last?.lost && now - last.time < LONGEST_GAP_MS) {
    for (let share = 0; share < 1; share += 0.02) patchAt(position.map((metres, axis) => metres + share * (last.position[axis] - metres)));
  }
  last = people.length === 1 ? { position, time: now } : null;
}

function gradeOf({ samples, quality }) {
  if (!samples) return "lost";
  return quality / samples >= WELL_SEEN ? "well" : quality / samples >= POORLY_SEEN ? "poorly" : "badly";
}

export function walkTest(layer) {
  const size = 100 * PATCH;
  const draw = redrawn(layer, (graded) => graded.map(([column, row, grade, cameras]) =>
    svg("g", { class: `patch ${grade}`, transform: `translate(${column * size} ${row * size})` },
      svg("title", {}, GRADES[grade]), svg("rect", { width: size, height: size }), svg("text", { x: size / 2, y: 0.65 * size }, `${cameras}`))));
  const toggle = button("", () => ([running, last] = [!running, null]));
  const element = h("section", { class: "card stack", "aria-label": "Walk test" },
    h("div", { class: "row" }, h("h2", {}, "Walk test"), h("div", { class: "chips" }, button("Clear", () => patches.clear()), toggle)),
    muted("Walk alone to every spot where people will gesture, with this tab open. Each patch shows how many cameras saw you there. On a blank one, nobody has been seen."),
    h("p", { class: "muted legend" }, Object.entries(GRADES).map(([grade, text]) => h("span", { class: `key patch ${grade}` }, text))));

  function update({ people }) {
    if (running) note(people.filter((person) => person.position));
    setText(toggle, running ? "Stop" : "Start");
    draw([...patches.values()].map((patch) => [patch.column, patch.row, gradeOf(patch), Math.round(patch.cameras / (patch.samples || 1))]));
  }
  return { element, update };
}
