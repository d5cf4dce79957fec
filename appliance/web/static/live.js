// What each camera sees, the room from above, and the scores.

import { capital, card, fill, h, muted, percent, redrawn, setText, svg, titled } from "./dom.js";
import { skeleton } from "./skeleton.js";
import { entryLine, followHistory } from "./why.js";

const HALF_WIDTH = 543, HALF_HEIGHT = 407; // a Kinect's field of view, in thousandths of the distance
const PEAK_MS = 1500; // a gesture's score lasts too briefly to read, so it lingers
const PERSON_COLOURS = 4;

const colourOf = (person) => (person == null ? "nobody" : `person-${(person - 1) % PERSON_COLOURS}`);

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
    h("div", { class: "row" }, h("h2", {}, titled(name)), rate),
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

function roomCard() {
  const [cameras, people] = [svg("g"), svg("g")];
  const grid = [];
  for (let metre = -30; metre <= 30; metre++) grid.push(`M${100 * metre} -3000v6000M-3000 ${100 * metre}h6000`);
  const map = svg("svg", { role: "img", "aria-label": "The room from above" },
    svg("path", { class: "grid", d: grid.join("") }), cameras, people);
  const [caption, note] = [h("span", { class: "muted" }), h("p", { class: "note" })];
  const place = ([x, , z]) => [Math.round(100 * x), Math.round(100 * z)];

  const drawCameras = redrawn(cameras, (placed) => {
    // Framed on the cameras and what they look at, so that the map keeps still as people move.
    const spots = placed.flatMap(({ at, turn }) => [at, [at[0] + 330 * Math.sin(turn), at[1] - 330 * Math.cos(turn)]]);
    const [[left, width], [top, height]] = [0, 1].map((axis) => {
      const values = spots.length ? spots.map((spot) => spot[axis]) : [-150, 150];
      return [Math.min(...values) - 70, Math.max(...values) - Math.min(...values) + 140];
    });
    map.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    return placed.map(({ name, at, turn, online }) =>
      svg("g", { class: online ? "lens" : "lens offline", transform: `translate(${at})` },
        svg("g", { transform: `rotate(${(turn * 180) / Math.PI})` },
          svg("path", { class: "cone", d: "M0 0L-191 -351A400 400 0 0 1 191 -351z" }),
          svg("rect", { x: -22, y: -7, width: 44, height: 14, rx: 6 })),
        svg("text", { y: Math.cos(turn) > 0 ? 46 : -28 }, titled(name))));
  });

  function update(state) {
    const names = Object.keys(state.status.cameras);
    drawCameras(names.filter((name) => name in state.poses).map((name) => {
      const { position, rotation } = state.poses[name];
      const turn = Math.atan2(rotation[0][2], -rotation[2][2]);
      return { name, at: place(position), turn, online: state.status.cameras[name].online };
    }));
    fill(people, state.people.filter((person) => person.position).map((person) =>
      svg("g", { class: `spot ${colourOf(person.still ? null : person.id)}`, transform: `translate(${place(person.position)})` },
        svg("circle", { r: 34, class: "halo" }), svg("circle", { r: 20 }), svg("text", { y: 7 }, `${person.id}`))));
    const unplaced = names.filter((name) => !(name in state.poses));
    setText(note, unplaced.length ? `Walk about in view to place ${unplaced.map(titled).join(", ")}` : "");
    const count = state.people.length;
    setText(caption, `${count === 1 ? "1 person" : `${count} people`} · 1 m squares`);
  }
  const element = h("section", { class: "card room" },
    h("div", { class: "row" }, h("h2", {}, "Room"), caption), h("div", { class: "stage" }, map, note));
  return { element, update };
}

function scoresCard(gestures) {
  const caption = h("span", { class: "muted" });
  const rows = gestures.map(({ name }) => {
    const bar = h("div", { class: "bar marked", role: "meter", "aria-label": titled(name) });
    const value = h("span", { class: "muted" });
    return { name, bar, value, peak: 0, peaked: 0, element: h("li", {}, h("span", {}, titled(name)), bar, value) };
  });
  const list = h("ul", { class: "scores" }, rows.map((row) => row.element));

  function update({ scores, threshold }) {
    const now = performance.now();
    list.style.setProperty("--threshold", threshold);
    setText(caption, `Fires at ${percent(threshold)}`);
    for (const row of rows) {
      const score = Math.max(0, ...scores.map((person) => person[row.name] ?? 0));
      if (score >= row.peak || now - row.peaked > PEAK_MS) [row.peak, row.peaked] = [score, now];
      row.bar.style.setProperty("--value", row.peak);
      row.bar.ariaValueNow = Math.round(100 * row.peak);
      row.element.classList.toggle("over", row.peak >= threshold);
      setText(row.value, percent(row.peak));
    }
  }
  return { element: h("section", { class: "card" }, h("div", { class: "row" }, h("h2", {}, "Scores"), caption), list), update };
}

function latestCard() {
  const list = h("ul", { class: "entries", "aria-live": "polite" });
  const draw = redrawn(list, (entries) =>
    entries.length ? entries.map((entry) => h("li", {}, entryLine(entry))) : h("li", {}, muted("No gesture yet.")));
  return { element: card("Latest", list), update: followHistory((entries) => draw(entries.slice(0, 1))) };
}

export function liveView(catalogue) {
  const cameras = catalogue.cameras.map(cameraCard);
  const [room, latest, scores] = [roomCard(), latestCard(), scoresCard(catalogue.gestures)];
  const element = h("div", { class: "stack" },
    h("div", { class: "cameras" }, cameras.map((camera) => camera.element)),
    h("p", { class: "muted legend" }, "As in a mirror",
      h("span", { class: "key" }, "tracked"), h("span", { class: "key guessed" }, "inferred")),
    h("div", { class: "halves" }, h("div", { class: "stack" }, room.element, latest.element), scores.element));
  return { element, update: (state) => [...cameras, room, latest, scores].forEach((part) => part.update(state)) };
}
