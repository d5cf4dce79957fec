// Each gesture with the rules that use it; binding, removing and undoing.

import { get, post } from "./api.js";
import { ask, badge, button, capital, card, fill, h, muted, select, spoken, titled, toast } from "./dom.js";
import { player } from "./skeleton.js";
import { askToTeach } from "./teach.js";

const UNMEANT = ["bend", "jog"];

const uses = (rule, name) => rule.when === name || rule.armed_by === name;
const effectOf = (rule) => Object.entries(rule.do).map(([device, action]) => `${spoken(device)} ${action}`).join(", ");
const sentenceOf = (rule) => `${titled(rule.armed_by ? `${rule.armed_by}, then ${rule.when}` : rule.when)}: ${effectOf(rule)}`;

function bind(name, { gestures, devices }) {
  const others = gestures.map((gesture) => gesture.name).filter((other) => other !== name);
  const device = select("device", Object.keys(devices).map((each) => [each, titled(each)]));
  const action = select("action", []);
  const arming = select("arming", [["", "No, act at once"], ...others.map((other) => [other, titled(other)])]);
  const advice = muted("Things that move ask for two gestures in a row, so that one mistake moves nothing.");
  device.onchange = () => {
    const { words } = devices[device.value];
    const moves = words.includes("open");
    fill(action, words.map((word) => h("option", { value: word, selected: !moves && word === "toggle" }, capital(word))));
    arming.value = moves ? others.find((other) => other === "wave") ?? others.find((other) => !UNMEANT.includes(other)) ?? "" : "";
    advice.hidden = !moves;
  };
  device.onchange();
  ask(`Bind ${spoken(name)}`, [
    UNMEANT.includes(name) && h("p", { class: "notice" }, `People ${name} without meaning anything by it, so expect this rule to fire unasked.`),
    h("label", {}, "Device", device), h("label", {}, "Action", action), h("label", {}, "Only after another gesture?", arming), advice,
  ], "Add rule", async (values) => {
    await post("rules/add", { when: name, armed_by: values.arming || null, do: { [values.device]: values.action } });
    toast("The rule is in force, and saved in config.toml.");
  });
}

function ruleLine(rule, index, name) {
  const text = rule.when === name
    ? capital(effectOf(rule)) + (rule.armed_by ? `, after ${spoken(rule.armed_by)}` : "")
    : `Before ${spoken(rule.when)}`;
  const remove = () => ask("Remove this rule?", h("p", {}, sentenceOf(rule)), "Remove", () => post("rules/remove", { index, rule }));
  return h("li", {}, h("span", {}, text),
    rule.when === name && button("×", remove, { class: "quiet", "aria-label": `Remove rule. ${sentenceOf(rule)}` }));
}

function lostRules(rules, name) {
  const lost = name ? rules.filter((rule) => uses(rule, name)) : [];
  return lost.length > 0 && h("p", { class: "notice" }, `Its rules go with it. ${lost.map(sentenceOf).join(". ")}.`);
}

function gestureCard({ name, taught }, catalogue) {
  const stage = h("div", { class: "stage" });
  get(`gestures/${encodeURIComponent(name)}`).then((movement) =>
    fill(stage, movement ? player(movement, `How to do ${spoken(name)}`) : h("p", { class: "note" }, "No animation")));
  const rules = catalogue.rules.flatMap((rule, index) => (uses(rule, name) ? [ruleLine(rule, index, name)] : []));
  const forget = () => ask(`Remove ${spoken(name)}?`,
    [muted("Undo brings the gesture back."), lostRules(catalogue.rules, name)], "Remove", () => post("teach/forget", { name }));
  return h("section", { class: "card gesture", "aria-label": titled(name) },
    stage,
    h("div", { class: "row" }, h("h2", {}, titled(name)), taught && badge("Taught", "good")),
    h("ul", { class: "rules" }, rules.length ? rules : h("li", { class: "muted" }, "No rule")),
    h("div", { class: "segments" },
      Object.keys(catalogue.devices).length > 0 && button("Bind", () => bind(name, catalogue)),
      taught && button("Remove", forget)));
}

function undoButton({ undo, rules }) {
  return undo && button("Undo", () => ask(`Undo ${spoken(undo.what)}?`,
    [muted("The model goes back to what it was before."), lostRules(rules, undo.added)], "Undo", () => post("teach/undo")));
}

export function gesturesView(catalogue) {
  const rank = ({ name, taught }) => 2 * taught + catalogue.rules.some((rule) => uses(rule, name));
  const element = h("div", { class: "stack" },
    h("section", { class: "card row wrap" },
      h("div", {}, h("h2", {}, "Your own gestures"),
        muted(catalogue.undo ? `Last change: ${spoken(catalogue.undo.what)}.` : "Show one five times, and it works without a restart.")),
      h("div", { class: "chips" }, undoButton(catalogue), button("Teach a gesture", () => askToTeach(catalogue), { class: "primary" }))),
    h("div", { class: "gallery" },
      catalogue.gestures.toSorted((a, b) => rank(b) - rank(a)).map((gesture) => gestureCard(gesture, catalogue))));
  return { element };
}
