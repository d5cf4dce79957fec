// Drawing skeletons, still and moving.

import { button, svg } from "./dom.js";

const PARENT = [0, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18];
const HEAD = 3;
const ENDS = [7, 11, 15, 19]; // hands and feet
const PAUSE_SECONDS = 0.5; // between two showings
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const PERSON_COLOURS = 4;

export const colourOf = (person) => (person == null ? "nobody" : `person-${(person - 1) % PERSON_COLOURS}`);

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const ring = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Joints that the camera only guessed are hollow, on dashed bones. */
export function skeleton() {
  const paths = ["bones", "bones guessed", "joints", "joints guessed"].map((name) => svg("path", { class: name }));
  const element = svg("g", { class: "skeleton" }, paths);
  const draw = (points, guessed = []) => {
    const size = Math.max(distance(points[0], points[2]), distance(points[4], points[8])) / 15;
    const shapes = ["", "", "", ""];
    points.forEach((point, joint) => {
      const kind = Number(guessed.includes(joint));
      shapes[kind] += `M${points[PARENT[joint]]}L${point}`;
      shapes[2 + kind] += ring(point, joint === HEAD ? 3.6 * size : size);
    });
    element.style.setProperty("--size", size);
    paths.forEach((path, index) => path.setAttribute("d", shapes[index]));
  };
  return { element, draw };
}

/** A looping animation over the trail of the hands and feet. With reduced motion, one telling pose until played. */
export function player(movement, label) {
  const { points, guessed = [], fps } = movement;
  const body = skeleton();
  const travelled = (pose) => ENDS.reduce((sum, end) => sum + distance(pose[end], points[0][end]), 0);
  const farthest = points.reduce((best, pose, i) => (travelled(pose) > travelled(points[best]) ? i : best), 0);
  const trail = ENDS.map((end) => `M${points.map((pose) => pose[end]).join(" ")}`).join("");
  const element = svg("svg", { class: "player", viewBox: "-115 -115 230 230", role: "img", "aria-label": label },
    svg("path", { class: "trail", d: trail }), body.element);
  let began = stillness.matches ? -Infinity : performance.now();
  let shown;
  const step = () => {
    const tick = Math.floor(((performance.now() - began) / 1000) * fps), lap = Math.ceil(points.length + PAUSE_SECONDS * fps);
    const frame = (stillness.matches || began < 0) && tick >= lap ? farthest : Math.min(tick % lap, points.length - 1);
    if (frame !== shown) body.draw(points[frame], guessed[frame]);
    shown = frame;
  };
  const play = () => {
    if (!element.isConnected) return;
    step();
    requestAnimationFrame(play);
  };
  step();
  requestAnimationFrame(play);
  return [element, stillness.matches && button("Play", () => (began = performance.now()), { class: "play", "aria-label": `Play. ${label}` })];
}
