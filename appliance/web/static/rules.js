// Rules in words; binding and removing them; Undo.

import { get, post } from "./api.js";
import { ask, button, capital, choice, field, fill, h, muted, notice, optionsOf, select, spoken, titled, toast } from "./dom.js";

export const POINT = "point", PRESENCE = "presence", VACANCY = "vacancy";
const TARGET = "@target", SCENE = "scene:";
const UNMEANT = ["bend", "jog"];
const ARMING = ["raise_hand", "wave"]; // the best first

export const uses = (rule, name) => rule.when === name || rule.armed_by === name;

/** What it does, and on what conditions. */
function effectOf(rule) {
  const commands = Object.entries(rule.do ?? {}).map(([device, action]) => `${device === TARGET ? "what is pointed at" : device} ${action}`);
  return spoken([
    rule.scene && `scene ${rule.scene}`,
    ...commands,
    rule.armed_by && `after ${rule.armed_by}`,
    rule.empty_for != null && `after ${rule.empty_for} s empty`,
    rule.zone && `in ${rule.zone}`,
    rule.days,
    rule.hours,
    ...Object.entries(rule.only_if ?? {}).map(([device, state]) => `while ${device} is ${state}`),
  ].filter(Boolean).join(", "));
}

const sentenceOf = (rule) => `${titled(rule.when)}: ${effectOf(rule)}`;

const lostRules = (rules) => rules.length > 0 && notice(`Its rules go with it. ${rules.map(sentenceOf).join(". ")}.`);

/** Asks before removing something with its rules, which it lists from config.toml as it is now. */
export async function askToRemove(title, isUsedBy, remove) {
  const rules = (await get("saved")).rules.filter(isUsedBy);
  ask(title, [muted(rules.length ? "Undo brings it back, with its rules." : "Undo brings it back."), lostRules(rules)], "Remove", () => remove(rules));
}

const removeButton = (rule) =>
  button("×", () => ask("Remove this rule?", h("p", {}, sentenceOf(rule)), "Remove", () => post("rules/remove", rule)),
    { class: "quiet", "aria-label": `Remove rule. ${sentenceOf(rule)}` });

async function askToUndo() {
  const { undo } = await get("saved");
  if (!undo) throw new Error("there is nothing to undo; it has been undone already, or changed by hand");
  ask(`Undo ${spoken(undo.what)}?`,
    [muted(undo.loses ? "The gesture is deleted, and would have to be taught again." : "Everything that it changed goes back."), lostRules(undo.rules)],
    "Undo", () => post("undo", { id: undo.id, rules: undo.rules }));
}

export const undoBar = ({ undo }) =>
  undo && h("section", { class: "card row" }, muted(`Last change: ${spoken(undo.what)}.`), button("Undo", askToUndo));

function conditionFields({ devices }) {
  const states = Object.entries(devices).flatMap(([name, can]) =>
    (can.moves ? ["open", "closed"] : can.words.includes("off") ? ["on", "off"] : []).map((state) => [`${name} ${state}`, `${titled(name)} is ${state}`]));
  return h("details", {}, h("summary", {}, "Conditions"), h("div", { class: "stack" },
    field("Hours", h("input", { name: "hours", placeholder: "08:00-18:30", autocomplete: "off" })),
    field("Days", h("input", { name: "days", placeholder: "mon-fri", autocomplete: "off", autocapitalize: "none" })),
    field("Only while", select("only_if", [["", "Always"], ...states]))));
}

function ruleOf(when, values) {
  const scene = values.device.startsWith(SCENE) && values.device.slice(SCENE.length);
  const keys = {
    ...(scene ? { scene } : { do: { [values.device]: values.action || values.level } }),
    armed_by: values.arming,
    zone: values.zone,
    hours: values.hours.trim(),
    days: values.days.trim(),
    only_if: values.only_if && Object.fromEntries([values.only_if.split(" ")]),
    empty_for: values.minutes && 60 * values.minutes,
  };
  return { when, ...Object.fromEntries(Object.entries(keys).filter(([, value]) => value || value === 0)) };
}

export function bind(name, catalogue) {
  const { gestures, devices, scenes, zones } = catalogue;
  const onGesture = ![PRESENCE, VACANCY].includes(name);
  const placed = Object.values(devices).filter((can) => can.at);
  const others = [...gestures.map((gesture) => gesture.name), ...(placed.length ? [POINT] : [])].filter((other) => other !== name);
  const device = select("device", [
    ...(name === POINT ? [[TARGET, "Whatever is pointed at"]] : []),
    ...Object.keys(devices).filter((each) => devices[each].words.length + devices[each].sliders.length).map(choice),
    ...(onGesture && name !== POINT && placed.length ? [[TARGET, "Whatever was pointed at just before"]] : []),
    ...Object.keys(scenes).map((scene) => [SCENE + scene, `Scene ${spoken(scene)}`]),
  ]);
  const [action, level] = [select("action", []), h("input", { name: "level", type: "number", step: "any", value: 50 })];
  const [actionField, levelField] = [field("Action", action), field("Level", level)];
  const arming = select("arming", [["", "No, act at once"], ...others.map(choice)]);
  const advice = muted("Things that move ask for two gestures in a row, so that one mistake moves nothing.");
  const usable = Object.keys(zones).filter((zone) => !zones[zone].ignore);

  action.onchange = () => (levelField.hidden = actionField.hidden || action.value !== "");
  device.onchange = () => {
    const scene = device.value.startsWith(SCENE) && scenes[device.value.slice(SCENE.length)];
    const driven = device.value === TARGET ? placed : (scene ? Object.keys(scene) : [device.value]).map((each) => devices[each]);
    const words = [...new Set(driven.flatMap((can) => can.words))];
    const moves = onGesture && driven.some((can) => can.moves);
    fill(action, optionsOf([...words.map(choice), ...(driven.some((can) => can.sliders.length) ? [["", "Set a level"]] : [])]));
    const usual = { [PRESENCE]: "on", [VACANCY]: words.includes("off") ? "off" : "close" }[name];
    action.value = [onGesture ? !moves && "toggle" : usual, words[0]].find((word) => words.includes(word)) ?? "";
    const safest = [...ARMING, ...others].find((other) => others.includes(other) && !UNMEANT.includes(other));
    arming.value = device.value === TARGET && name !== POINT ? POINT : (moves && safest) || "";
    [advice.hidden, actionField.hidden] = [!moves, Boolean(scene)];
    action.onchange();
  };
  device.onchange();
  ask(`Bind ${spoken(name)}`, [
    UNMEANT.includes(name) && notice(`People ${name} without meaning anything by it, so expect this rule to fire unasked.`),
    field("Device", device), actionField, levelField,
    onGesture && [field("Only after another gesture?", arming), advice],
    name === VACANCY && field("Minutes empty", h("input", { name: "minutes", type: "number", min: 0, step: "any", value: 10, required: true })),
    usable.length > 0 && field("Zone", select("zone", [["", "Anywhere"], ...usable.map(choice)])),
    conditionFields(catalogue),
  ], "Add rule", async (values) => {
    await post("rules/add", ruleOf(name, values));
    toast("The rule is in force, and saved in config.toml.");
  });
}

export const ruleLine = (rule, name) =>
  rule.when === name
    ? h("li", {}, h("span", {}, capital(effectOf(rule))), removeButton(rule))
    : h("li", {}, `Before ${spoken(rule.when)}`);
