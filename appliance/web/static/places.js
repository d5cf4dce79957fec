// Setting one device's place: on the map, in figures, or by pointing. An editor; see room.js.

import { post } from "./api.js";
import { button, capital, field, h, muted, notice, setText, spoken, titled } from "./dom.js";
import { devicePin } from "./map.js";

const USUAL_HEIGHT = 1.2;

export function placeEditor(device, was, { redraw, close }) {
  const inputs = [0, 1, 2].map((axis) => h("input", { type: "number", step: "any", oninput: redraw, value: was?.[axis] ?? (axis === 2 && USUAL_HEIGHT) }));
  const place = () => (inputs.every((input) => input.value) ? inputs.map((input) => input.valueAsNumber) : null);
  const set = (values) => values.forEach((metres, axis) => (inputs[axis].value = metres));
  const progress = notice();
  let pointing = null;

  async function locate() {
    pointing = new AbortController();
    try {
      set(await post("devices/locate", {}, pointing.signal));
      redraw();
    } finally {
      pointing = null;
    }
  }

  async function save(at) {
    await post("devices/place", { device, was, at });
    close();
  }

  const panel = h("section", { class: "card stack", "aria-label": "Place" },
    h("h2", {}, titled(device)),
    muted("Tap the map where it is, or find it by pointing at it from two spots."),
    h("div", { class: "segments" }, ["x, m", "y, m", "Height, m"].map((label, axis) => field(label, inputs[axis]))),
    button("Find by pointing", locate),
    progress,
    h("footer", {}, was && button("Remove", () => save(null)), button("Cancel", close), button("Save", () => {
      if (!place()) throw new Error("it has no place yet; tap the map");
      return save(place());
    }, { class: "primary" })));

  function update({ placing }) {
    progress.hidden = !(pointing && placing);
    if (progress.hidden) return;
    setText(progress, placing.problem ? `${capital(placing.problem)}.`
      : placing.count ? "That is one. Lower your arm, take a few steps to one side, and point at it again."
        : `Hold a straight arm towards ${spoken(device)} for two seconds. Gestures drive nothing meanwhile.`);
  }

  function grab(start) {
    set(start);
    return set;
  }
  progress.hidden = true;
  return { panel, update, grab, draw: () => place() && devicePin(device, place(), { class: "thing active" }), stop: () => pointing?.abort() };
}
