// The room from above, in centimetres. With y running down the page, it is a true view.

import { capital, fill, h, redrawn, setText, spoken, svg, titled } from "./dom.js";
import { colourOf } from "./skeleton.js";

const REACH = 4; // m that a camera is drawn to see
const MARGIN = 0.6;
const GRID = Array.from({ length: 201 }, (_, i) => `M${100 * (i - 100)} -10000v20000M-10000 ${100 * (i - 100)}h20000`).join("");

export const cm = ([x, y]) => [Math.round(100 * x), Math.round(100 * y)];

export const outline = (polygon, attributes) => svg("polygon", { points: polygon.map(cm).join(" "), ...attributes });

/** Something at a place, drawn in the screen's pixels whatever the scale. */
export const pin = (place, attributes, ...children) =>
  svg("g", { transform: `translate(${cm(place)})`, ...attributes }, svg("g", { class: "pin" }, children));

export const devicePin = (name, at, attributes) =>
  pin(at, { class: "thing", ...attributes }, svg("circle", { r: 22, class: "reach" }), svg("path", { d: "M0 -8L8 0L0 8L-8 0z" }), svg("text", { y: 22 }, titled(name)));

export const headCount = (count) => (count === 1 ? "1 person" : `${count} people`);

export const roomSummary = ({ status }) => `${status.people == null ? "People unknown" : headCount(status.people)} · 1 m squares`;

/** `under` and `over` are layers for the caller to fill. */
export function roomMap({ zones, devices }) {
  const [under, areas, cameras, people, over] = Array.from({ length: 5 }, () => svg("g"));
  const placed = Object.entries(devices).filter(([, can]) => can.at);
  const things = svg("g", {}, placed.map(([name, { at }]) => devicePin(name, at, { "data-device": name })));
  const picture = svg("svg", { role: "group", "aria-label": "The room from above" },
    under, svg("path", { class: "grid", d: GRID }), cameras, areas, things, people, over);
  const note = h("p", { class: "note" });
  const element = h("div", { class: "stage map" }, picture, note);
  let sights = [], zoom = 1;

  // Framed on what stays put, so that the map keeps still as people move.
  function frame() {
    const spots = [...sights, ...Object.values(zones).flatMap((zone) => zone.polygon), ...placed.map(([, can]) => can.at)];
    const [[left, width], [top, height]] = [0, 1].map((axis) => {
      const values = (spots.length ? spots : [[-2, 0], [2, REACH]]).map((spot) => spot[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)], span = (high - low + 2 * MARGIN) / zoom;
      return [50 * (low + high - span), 100 * span];
    });
    picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    if (element.clientWidth) picture.style.setProperty("--unit", Math.max(width / element.clientWidth, height / element.clientHeight));
  }
  new ResizeObserver(frame).observe(element);

  const drawCameras = redrawn(cameras, (known) => {
    const ahead = ({ at, heading }) => [Math.sin, Math.cos].map((part, axis) => at[axis] + REACH * part((heading * Math.PI) / 180));
    sights = known.flatMap((camera) => [camera.at, ahead(camera)]).map((spot) => spot.map((metres) => Math.round(2 * metres) / 2));
    frame();
    return known.map(({ name, at, heading, online }) =>
      svg("g", { class: online ? "lens" : "lens offline" },
        svg("path", { class: "cone", d: "M0 0L-191 351A400 400 0 0 0 191 351z", transform: `translate(${cm(at)}) rotate(${-heading})` }),
        pin(at, {}, svg("rect", { x: -10, y: -3.5, width: 20, height: 7, rx: 3, transform: `rotate(${-heading})` }), svg("text", { y: -12 }, titled(name)))));
  });

  const drawZones = redrawn(areas, (states) => Object.entries(zones).map(([name, { polygon, ignore }]) => {
    const [xs, ys] = [0, 1].map((axis) => polygon.map((corner) => corner[axis]));
    return svg("g", { class: `zone ${ignore ? "ignored" : states[name]?.occupied ? "occupied" : ""}`, "data-zone": name },
      outline(polygon),
      pin([(Math.min(...xs) + Math.max(...xs)) / 2, Math.max(...ys)], {}, svg("text", { y: -6 }, titled(name) + (ignore ? " (ignored)" : ""))));
  }));

  function update({ status, places, unmapped, people: seen }) {
    const names = Object.keys(status.cameras);
    drawCameras(names.filter((name) => name in places).map((name) =>
      ({ name, at: places[name].position.slice(0, 2), heading: places[name].heading, online: status.cameras[name].online })));
    drawZones(status.zones);
    const armed = status.armed.map(({ person }) => person);
    fill(people, seen.filter((person) => person.position).map(({ id, position, still }) =>
      pin(position, { class: `spot ${colourOf(still ? null : id)} ${armed.includes(id) ? "armed" : ""}` },
        svg("circle", { r: 16, class: "halo" }), svg("circle", { r: 10 }), svg("text", { y: 4 }, `${id}`))));
    const unplaced = names.filter((name) => !(name in places) && status.cameras[name].online);
    setText(note, unmapped ? capital(unmapped) : unplaced.length ? `Walk about in view to place ${unplaced.map(spoken).join(", ")}` : "");
  }

  /** Where on the floor a pointer is, to 5 cm. */
  function placeOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
    return [x, y].map((centimetres) => Math.round(centimetres / 5) / 20);
  }

  function magnify(factor) {
    zoom = Math.min(Math.max(zoom * factor, 0.1), 2);
    frame();
  }
  return { element, picture, under, over, update, placeOf, magnify };
}
