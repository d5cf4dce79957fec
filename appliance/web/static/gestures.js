// Each gesture, and presence and vacancy, with the rules that use it.

import { get, post } from "./api.js";
import { badge, button, fill, h, muted, spoken, titled } from "./dom.js";
import { POINT, PRESENCE, VACANCY, askToRemove, bind, ruleLine, undoBar, uses } from "./rules.js";
import { player } from "./skeleton.js";
import { askToTeach } from "./teach.js";

const note = (text) => h("p", { class: "note" }, text);

function triggerCard(name, catalogue, { picture, taught, unbindable }) {
  const rules = catalogue.rules.filter((rule) => uses(rule, name));
  const forget = () => askToRemove(`Remove ${spoken(name)}?`, (rule) => uses(rule, name), (lost) => post("teach/forget", { name, rules: lost }));
  return h("section", { class: "card gesture", "aria-label": titled(name) },
    picture,
    h("div", { class: "row wrap" }, h("h2", {}, titled(name)), taught && badge("Taught", "good")),
    h("ul", { class: "rules" }, rules.length ? rules.map((rule) => ruleLine(rule, name)) : h("li", { class: "muted" }, unbindable ?? "No rule")),
    h("div", { class: "segments" },
      !unbindable && Object.keys(catalogue.devices).length > 0 && button("Bind", () => bind(name, catalogue)),
      taught && button("Remove", forget)));
}

function gestureCard({ name, ...rest }, catalogue) {
  const picture = h("div", { class: "stage" });
  get(`gestures/${encodeURIComponent(name)}`).then(
    (movement) => fill(picture, movement ? player(movement, `How to do ${spoken(name)}`) : note("No animation")),
    ({ message }) => fill(picture, note(message)));
  return triggerCard(name, catalogue, { picture, ...rest });
}

export function gesturesView(catalogue) {
  const placed = Object.values(catalogue.devices).some((can) => can.at);
  const gestures = [...catalogue.gestures, { name: POINT, taught: false, unbindable: placed ? null : "First place a device, under Room" }];
  const rank = ({ name, taught }) => 2 * taught + catalogue.rules.some((rule) => uses(rule, name));
  const element = h("div", { class: "stack" },
    h("section", { class: "card row wrap" },
      h("div", {}, h("h2", {}, "Your own gestures"), muted("Show one five times, and it works without a restart.")),
      button("Teach a gesture", () => askToTeach(catalogue), { class: "primary" })),
    undoBar(catalogue),
    h("div", { class: "gallery" }, gestures.toSorted((a, b) => rank(b) - rank(a)).map((gesture) => gestureCard(gesture, catalogue))),
    h("div", { class: "halves" }, [PRESENCE, VACANCY].map((name) => triggerCard(name, catalogue, {}))));
  return { element };
}
