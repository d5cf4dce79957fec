// What each camera sees, the room from above, and the scores.

import { capital, card, h, muted, percent, redrawn, setText, spoken, svg, titled, together } from "./dom.js";
import { roomMap, roomSummary } from "./map.js";
import { colourOf, skeleton } from "./skeleton.js";
import { entryLine, followHistory } from "./why.js";

const HALF_WIDTH = 543, HALF_HEIGHT = 407; // a Kinect's field of view, in thousandths of the distance
const PEAK_MS = 1500; // a gesture's score lasts too briefly to read, so it lingers

export function cameraPicture(label) {
  const viewBox = `${-HALF_WIDTH} ${-HALF_HEIGHT} ${2 * HALF_WIDTH} ${2 * HALF_HEIGHT}`;
  const element = svg("svg", { viewBox, role: "img", "aria-label": label });
  const skeletons = [];
  function draw(bodies) {
    while (skeletons.length > bodies.length) skeletons.pop().element.remove();
    bodies.forEach((body, index) => {
      if (!skeletons[index]) element.append((skeletons[index] = skeleton()).element);
      skeletons[index].draw(body.points, body.guessed);
      skeletons[index].element.setAttribute("class", `skeleton ${colourOf(body.person)}`);
    });
  }
  return { element, draw };
}

/** The bodies of the camera that counts for most. */
export function bestView(bodies) {
  const weight = (seen) => Math.max(-1, ...seen.map((body) => body.weight));
  return Object.values(bodies).toSorted((a, b) => weight(b) - weight(a))[0] ?? [];
}

function cameraCard(name) {
  const picture = cameraPicture(`What ${name} sees`);
  const [rate, weight, note] = [h("span", { class: "muted" }), h("span"), h("p", { class: "note" })];
  const share = h("div", { class: "bar" });
  const element = h("section", { class: "card camera", "aria-label": `Camera ${name}` },
    h("div", { class: "row wrap" }, h("h2", {}, titled(name)), rate),
    h("div", { class: "stage view" }, picture.element, note),
    h("div", { class: "weight" }, h("span", { class: "muted" }, "Weight"), share, weight));

  function update({ status, bodies }) {
    const camera = status.cameras[name], seen = bodies[name] ?? [];
    if (!camera) return;
    picture.draw(seen);
    element.classList.toggle("offline", !camera.online);
    setText(rate, camera.online ? `${Math.round(camera.rate)} fps` : "Offline");
    setText(note, camera.online ? adviceFor(seen) : capital(camera.problem ?? "no frames arrive"));
    setText(weight, seen.map((body) => percent(body.weight)).join(" · ") || "–");
    share.style.setProperty("--value", Math.max(0, ...seen.map((body) => body.weight)));
  }
  return { element, update };
}

function adviceFor(bodies) {
  if (!bodies.length) return "Nobody in view";
  if (bodies.some((body) => body.swapped)) return "Left and right corrected";
  const guessed = Math.max(...bodies.map((body) => body.guessed.length));
  return guessed > 3 ? `${guessed} joints inferred` : "";
}

function roomCard(catalogue) {
  const [map, caption, armed] = [roomMap(catalogue), h("span", { class: "muted" }), h("p", { class: "armed", "aria-live": "polite" })];
  function update(state) {
    map.update(state);
    setText(caption, roomSummary(state));
    setText(armed, state.status.armed.map(({ person, gestures }) => `Person ${person} is armed for ${gestures.map(spoken).join(", ")}.`).join(" "));
  }
  return { element: h("section", { class: "card room" }, h("div", { class: "row" }, h("h2", {}, "Room"), caption), map.element, armed), update };
}

function scoresCard(gestures) {
  const caption = h("span", { class: "muted" }, "Each fires at its mark");
  const rows = gestures.map(({ name }) => {
    const bar = h("div", { class: "bar marked", role: "meter", "aria-label": titled(name) });
    const value = h("span", { class: "muted" });
    return { name, bar, value, peak: 0, peaked: 0, element: h("li", {}, h("span", {}, titled(name)), bar, value) };
  });
  const list = h("ul", { class: "scores" }, rows.map((row) => row.element));

  function update({ scores, thresholds }) {
    const now = performance.now();
    for (const row of rows) {
      const score = Math.max(0, ...scores.map((person) => person[row.name] ?? 0));
      if (score >= row.peak || now - row.peaked > PEAK_MS) [row.peak, row.peaked] = [score, now];
      row.bar.style.setProperty("--value", row.peak);
      row.bar.style.setProperty("--threshold", thresholds[row.name]);
      row.bar.ariaValueNow = Math.round(100 * row.peak);
      row.element.classList.toggle("over", row.peak >= thresholds[row.name]);
      setText(row.value, percent(row.peak));
    }
  }
  return { element: h("section", { class: "card" }, h("div", { class: "row" }, h("h2", {}, "Scores"), caption), list), update };
}

/** A near miss stands under the last real outcome, and never in its place. */
function latestCard() {
  const list = h("ul", { class: "entries", "aria-live": "polite" });
  const draw = redrawn(list, (entries, problem) =>
    entries.length ? entries.map((entry) => h("li", {}, entryLine(entry))) : h("li", {}, muted(problem ?? "No gesture yet.")));
  const update = followHistory((entries) => {
    const real = entries.find((entry) => entry.kind !== "near_miss");
    draw([real, entries[0] !== real && entries[0]].filter(Boolean));
  }, (problem) => draw([], problem));
  return { element: card("Latest", list), update };
}

export function liveView(catalogue) {
  const cameras = catalogue.cameras.map(cameraCard);
  const [room, latest, scores] = [roomCard(catalogue), latestCard(), scoresCard(catalogue.gestures)];
  const element = h("div", { class: "stack" },
    h("div", { class: "cameras" }, cameras.map((camera) => camera.element)),
    h("p", { class: "muted legend" }, "As in a mirror",
      h("span", { class: "key" }, "tracked"), h("span", { class: "key guessed" }, "inferred")),
    h("div", { class: "halves" }, h("div", { class: "stack" }, room.element, latest.element), scores.element));
  return { element, update: together(cameras, room, latest, scores) };
}
