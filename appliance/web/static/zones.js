// Drawing and reshaping one zone. An editor is { panel, draw(), grab(place, target) }; see room.js.

import { post } from "./api.js";
import { button, field, h, muted, spoken, svg, titled } from "./dom.js";
import { outline, pin } from "./map.js";
import { askToRemove } from "./rules.js";

const NUDGES = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] };
const SQUARE = [[-0.75, 2], [0.75, 2], [0.75, 3.5], [-0.75, 3.5]];
const DRAG = 0.3; // m; anything shorter is a tap

const moved = (place, [dx, dy]) => [place[0] + dx, place[1] + dy].map((metres) => Math.round(100 * metres) / 100);
const between = (a, b) => moved(a, [(b[0] - a[0]) / 2, (b[1] - a[1]) / 2]);

/** With no `name`, a new zone. */
export function zoneEditor(name, was, { redraw, close }) {
  let polygon = was ? [...was.polygon] : [], corner = null;
  const title = h("input", { maxlength: 64, autocomplete: "off", autocapitalize: "none", placeholder: "desk1" });
  const ignore = h("input", { type: "checkbox", checked: was?.ignore });
  const change = (edit) => () => {
    edit();
    redraw();
  };
  const square = button("Use a square", change(() => (polygon = [...SQUARE])));
  const cut = button("Remove corner", change(() => {
    polygon.splice(corner, 1);
    corner = null;
  }));

  async function save() {
    if (polygon.length < 3) throw new Error("a zone needs three corners or more; tap the map to add them");
    await post("zones/set", { name: name ?? title.value.trim().replaceAll(/\s+/g, "_"), was, zone: { polygon, ignore: ignore.checked } });
    close();
  }

  const remove = () => askToRemove(`Remove ${spoken(name)}?`, (rule) => rule.zone === name,
    (rules) => post("zones/remove", { name, was, rules }).then(close));

  const panel = h("section", { class: "card stack", "aria-label": "Zone" },
    h("h2", {}, name ? titled(name) : "New zone"),
    muted(name ? "Drag the zone or a corner. Drag a small dot to add a corner." : "Drag out a rectangle on the map, or tap each corner in turn."),
    !name && field("Name", title),
    h("label", { class: "check" }, ignore, "Ignore everyone here"),
    h("footer", {}, square, cut, name && button("Remove", remove), button("Cancel", close), button("Save", save, { class: "primary" })));

  function nudge(event, index) {
    if (!(event.key in NUDGES)) return;
    event.preventDefault();
    [polygon[index], corner] = [moved(polygon[index], NUDGES[event.key]), index];
    redraw().querySelector(`[data-corner="${index}"]`).focus();
  }

  function draw() {
    [square.hidden, cut.hidden] = [polygon.length > 0, corner == null || (name && polygon.length <= 3)];
    const handle = (place, r, attributes) => pin(place, attributes, svg("circle", { r: 2.4 * r, class: "reach" }), svg("circle", { r }));
    return [
      outline(polygon, { class: "draft", "data-body": true }),
      polygon.length > 2 && polygon.map((place, index) =>
        handle(between(place, polygon[(index + 1) % polygon.length]), 5, { class: "handle", "data-edge": index })),
      polygon.map((place, index) => handle(place, 9, {
        class: `handle ${index === corner ? "active" : ""}`, "data-corner": index, tabindex: 0, role: "button",
        "aria-label": `Corner ${index + 1} at ${place.join(", ")}. The arrow keys move it`, onkeydown: (event) => nudge(event, index),
      })),
    ];
  }

  /** Returns what to do as the pointer moves on. */
  function grab(start, grabbed) {
    if ("body" in grabbed) {
      const before = polygon;
      return (place) => (polygon = before.map((each) => moved(each, [place[0] - start[0], place[1] - start[1]])));
    }
    if ("corner" in grabbed) corner = Number(grabbed.corner);
    else if ("edge" in grabbed) polygon.splice((corner = Number(grabbed.edge) + 1), 0, start);
    else if (name) return () => {};
    else corner = polygon.push(start) - 1;
    if (polygon.length > 1) return (place) => (polygon[corner] = place);
    return ([x, y]) => {
      const wide = Math.min(Math.abs(x - start[0]), Math.abs(y - start[1])) >= DRAG;
      polygon = wide ? [start, [x, start[1]], [x, y], [start[0], y]] : [start];
    };
  }
  return { panel, draw, grab };
}
