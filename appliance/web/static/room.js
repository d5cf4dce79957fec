// The map, on which zones and devices' places are edited, one at a time.
//
// An editor has a `panel`, `draw()` for its shapes, and `grab(place, data)`, which returns what to do
// as the pointer moves on. Only while one is open does the map take touches, which otherwise scroll.

import { post } from "./api.js";
import { ask, badge, button, fill, h, muted, notice, redrawn, setText, titled } from "./dom.js";
import { headCount, roomMap, roomSummary } from "./map.js";
import { placeEditor } from "./places.js";
import { undoBar } from "./rules.js";
import { walkTest } from "./walk.js";
import { zoneEditor } from "./zones.js";

// These outlast the view, which every change of config rebuilds.
let editor = null, shown;

const desk = { redraw: () => shown.redraw(), close: () => open(null) };

function open(next) {
  editor?.stop?.();
  editor = next;
  shown.show();
}

addEventListener("hashchange", () => editor?.stop?.());

const mapAfresh = () => ask("Map the room afresh?",
  notice("The cameras' places are forgotten and learned again, and the origin may move. Check every zone and device afterwards. This cannot be undone."),
  "Map afresh", () => post("map/afresh"));

function occupancyBadge({ ignore }, state) {
  if (ignore) return badge("Ignored");
  if (state?.occupied == null) return badge("Unknown", "warn");
  return state.occupied ? badge(state.people ? headCount(state.people) : "Occupied", "good") : badge("Empty");
}

const listCard = (title, action, list) => h("section", { class: "card" }, h("div", { class: "row" }, h("h2", {}, title), action), list);

const row = (name, middle, verb, act) =>
  h("li", { class: "entry" }, h("strong", {}, titled(name)), h("span", { class: "chips" }, middle), button(verb, act, { "aria-label": `${verb} ${titled(name)}` }));

export function roomView(catalogue) {
  const { zones, devices } = catalogue;
  const map = roomMap(catalogue), walk = walkTest(map.under);
  const editZone = (name) => open(zoneEditor(name, name && zones[name], desk));
  const editPlace = (name) => open(placeEditor(name, devices[name].at, desk));
  const states = new Map(Object.keys(zones).map((name) => [name, h("span")]));
  const drawStates = [...states].map(([name, holder]) => [name, redrawn(holder, (state) => occupancyBadge(zones[name], state))]);
  const lists = [
    listCard("Zones", button("Add zone", () => editZone(null)), h("ul", { class: "entries" },
      states.size ? [...states].map(([name, holder]) => row(name, holder, "Edit", () => editZone(name)))
        : h("li", {}, muted("A rule can be for one zone, such as a desk. A zone can also be ignored.")))),
    listCard("Places, for pointing", null, h("ul", { class: "entries" }, Object.entries(devices).filter(([, can]) => can.at || can.looks_like !== "status").map(([name, { at }]) =>
      row(name, muted(at ? `${at.join(", ")} m` : "No place"), "Place", () => editPlace(name))))),
    walk.element,
    h("p", {}, button("Map afresh", mapAfresh)),
  ];
  const [caption, side] = [h("span", { class: "muted" }), h("div", { class: "stack" })];
  const redraw = () => fill(map.over, editor?.draw());
  const show = () => {
    fill(side, editor?.panel ?? lists);
    map.element.classList.toggle("editing", Boolean(editor));
    if (editor && map.element.isConnected) map.element.scrollIntoView({ block: "nearest" });
    redraw();
  };
  shown = { redraw, show };
  show();

  const dataOf = ({ target }) => target.closest("[data-corner], [data-edge], [data-body], [data-zone], [data-device]")?.dataset ?? {};
  let drag = null;
  Object.assign(map.picture, {
    onclick(event) {
      const { zone, device } = editor ? {} : dataOf(event);
      if (zone) editZone(zone);
      if (device) editPlace(device);
    },
    onpointerdown(event) {
      if (!editor || event.button || !event.isPrimary) return;
      map.picture.setPointerCapture(event.pointerId);
      drag = editor.grab(map.placeOf(event), dataOf(event));
      redraw();
    },
    onpointermove(event) {
      if (!drag || !event.isPrimary) return;
      drag(map.placeOf(event));
      redraw();
    },
    onpointerup: () => (drag = null),
    onpointercancel: () => (drag = null),
  });

  const zoom = (text, label, factor) => button(text, () => map.magnify(factor), { "aria-label": label, "data-repeats": true });
  const element = h("div", { class: "stack" },
    undoBar(catalogue),
    h("div", { class: "plan" },
      h("section", { class: "card room" },
        h("div", { class: "row" }, caption, h("div", { class: "chips small" }, zoom("−", "Zoom out", 0.8), zoom("+", "Zoom in", 1.25))), map.element),
      side));

  function update(state) {
    map.update(state);
    walk.update(state);
    editor?.update?.(state);
    setText(caption, roomSummary(state));
    for (const [name, draw] of drawStates) draw(state.status.zones[name]);
  }
  return { element, update };
}
