// Recent gestures, near misses and timers, and what came of each.

import { get, post } from "./api.js";
import { ask, badge, button, capital, card, fill, h, muted, percent, redrawn, setText, spoken, titled, toast } from "./dom.js";
import { player } from "./skeleton.js";

// For each verdict: its tone, and what it means.
const VERDICTS = {
  sent: ["", (device) => `The command is on its way, and ${device} has not confirmed it.`],
  done: ["good"],
  would: ["", () => "Nothing was driven, since the room is only being observed. Trial has the switch."],
  failed: ["bad", (device) => `The command was sent, but ${device} did not carry it out.`],
  offline: ["bad", () => "The command could not be delivered. Devices says why."],
  cannot: ["warn", (device) => `The rule's command is not one that ${device} takes.`],
  armed: ["good", (gesture) => `For the next few seconds, this person's ${gesture} counts.`],
  not_armed: ["warn", (gesture) => `The rule wants ${gesture} first, from the same person, a moment before.`],
  cooling_down: ["warn", () => "The rule had only just fired."],
  elsewhere: ["", (zone) => `The rule is for people in ${zone}.`],
  unplaced: ["warn", () => "The rule is for a zone, and no camera whose place is known saw this person. See Room."],
  maybe_ignored: ["warn", () => "This person's place was not known, and may have been in an ignored zone. See Room."],
  out_of_hours: ["", () => "The rule is for other hours or days."],
  unmet: ["", (device) => `The rule depends on the state of ${device}.`],
  too_close: ["warn", () => "From there the two lie in nearly the same direction. Point from another spot."],
  paused: ["warn", () => "Gesture control is paused. Resume it under Devices."],
  teaching: ["warn", () => "Gestures drive nothing while one is being taught, or a device is being placed."],
  no_rule: ["", () => "Nothing is bound to this gesture. Bind it under Gestures."],
  hidden: ["", () => "The cameras could only guess where it was. Step clear of furniture, or aim a camera at this spot."],
  unsure: ["", (gesture) => `This movement was only somewhat like ${gesture}, and drove nothing. If it was meant, make it larger and face a camera.`],
};
const TIMERS = { presence: "Someone came in", vacancy: "Left empty", undo: "Time was up", guard: "Stopped for safety" };
const KEY_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

let chosen; // outlasts the view, which every change of config rebuilds
let times = new Map(); // by id: worked out afresh, an entry's time would wander with each answer's delay

function withTimes(entries) {
  times = new Map(entries.map(({ id, age }) => [id, times.get(id) ?? Date.now() - 1000 * age]));
  return entries.map((entry) => ({ ...entry, time: times.get(entry.id) }));
}

/** Returns an update function that calls `onChange(entries)` whenever they have changed. */
export function followHistory(onChange, onProblem) {
  let stamp;
  return async (state) => {
    if (state.history === stamp) return;
    stamp = state.history;
    try {
      const entries = await get("history");
      if (stamp === state.history) onChange(withTimes(entries));
    } catch ({ message }) {
      stamp = undefined;
      onProblem(`${message}.`);
    }
  };
}

function timeOf(entry) {
  const time = new Date(entry.time);
  return time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
}

function titleOf({ kind, gesture, target }) {
  if (kind === "near_miss") return `Nearly ${spoken(gesture)}`;
  return TIMERS[kind] ?? titled(target && gesture === "point" ? `point at ${target}` : gesture);
}

const outcomeBadges = (entry) =>
  h("span", { class: "chips" }, entry.outcomes.map(({ verdict, subject, words }) =>
    badge(spoken(verdict === "not_armed" ? `${words} by ${subject}` : words), VERDICTS[verdict]?.[0])));

export const entryLine = (entry) =>
  h("span", { class: "entry" },
    h("span", {},
      h("strong", {}, titleOf(entry)),
      h("small", { class: "muted" }, [timeOf(entry), entry.gesture && percent(entry.confidence), entry.zone && spoken(entry.zone)].filter(Boolean).join(" · "))),
    outcomeBadges(entry));

/** The model is learned first, which Cancel breaks off, and only then kept. */
export function askToUnlearn(title, text, path, request) {
  ask(title, muted(`${text} It takes some seconds, and can be undone under Gestures.`), "Teach it",
    async (_, { lesson, warnings }) => {
      await post("teach/keep", { id: lesson });
      toast(["Learned.", ...warnings.map(capital)].join(" "));
    },
    (signal) => post(path, request, signal));
}

const disown = (entry) => askToUnlearn("That was not a gesture",
  `The model will learn that the movement at ${timeOf(entry)} is not ${spoken(entry.gesture)}.`, "teach/not-a-gesture", { id: entry.id });

function detailCard(entry) {
  const [stage, badges, meanings] = [h("div", { class: "stage" }), h("div"), h("div", { class: "stack" })];
  if (entry.gesture) {
    get(`history/${entry.id}`).then(
      (movement) => fill(stage, player(movement, `Replay of ${spoken(entry.gesture)}`)),
      ({ message }) => fill(stage, h("p", { class: "note" }, capital(message))));
  }
  const element = h("section", { class: "card stack", "aria-label": "Chosen event" },
    h("div", { class: "row wrap" }, h("h2", {}, titleOf(entry)), badges),
    entry.gesture && stage,
    h("p", {}, entry.gesture ? `At ${timeOf(entry)}: person ${entry.person}, ${percent(entry.confidence)} sure.` : `At ${timeOf(entry)}.`),
    meanings,
    entry.gesture && entry.gesture !== "point" && button("That was not a gesture", () => disown(entry)));
  function show(latest) {
    fill(badges, outcomeBadges(latest));
    const texts = latest.outcomes.map(({ verdict, subject }) => VERDICTS[verdict]?.[1]?.(spoken(subject)));
    fill(meanings, [...new Set(texts)].map((text) => text && muted(text))).hidden = !texts.some(Boolean);
  }
  return { id: entry.id, element, show };
}

export function whyView() {
  const list = h("ul", { class: "entries choices", onkeydown: move });
  const detail = h("div", { class: "detail" });
  const message = muted("Loading…");
  const rows = new Map();
  let entries = [], shown;

  // The list is one stop for Tab, and the arrow keys move within it.
  function move(event) {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    const from = entries.findIndex(({ id }) => rows.get(id).button === event.target);
    chosen = entries[Math.min(Math.max(from + KEY_STEPS[event.key], 0), entries.length - 1)].id;
    showChosen();
    rows.get(chosen).button.focus();
  }

  function showChosen() {
    const entry = entries.find(({ id }) => id === chosen);
    for (const [id, { button }] of rows) {
      button.ariaPressed = id === chosen;
      button.tabIndex = id === (entry ?? entries[0]).id ? 0 : -1;
    }
    if (entry && shown?.id !== chosen) fill(detail, (shown = detailCard(entry)).element);
    if (entry) shown.show(entry);
    else fill(detail, chosen && entries.length > 0 && card("Choose an event", muted("The one that was shown is no longer remembered.")));
  }

  function addRow({ id }) {
    const choice = button("", () => {
      chosen = id;
      showChosen();
      detail.scrollIntoView({ block: "nearest" });
    });
    const draw = redrawn(choice, () => entryLine(entries.find((entry) => entry.id === id)));
    list.prepend(h("li", {}, choice));
    return rows.set(id, { button: choice, draw }).get(id);
  }

  // Rows are added and dropped one by one, so that the keyboard keeps its place.
  const update = followHistory((latest) => {
    entries = latest;
    const kept = new Set(entries.map((entry) => entry.id));
    for (const [id, row] of rows) if (!kept.has(id) && rows.delete(id)) row.button.parentNode.remove();
    for (const entry of entries.toReversed()) (rows.get(entry.id) ?? addRow(entry)).draw(entry.outcomes);
    setText(message, entries.length ? "" : "Nothing yet. Gestures and near misses appear here as they happen.");
    chosen ??= entries[0]?.id;
    showChosen();
  }, (problem) => setText(message, problem));
  return { element: h("div", { class: "halves why" }, card("Recent events", message, list), detail), update };
}
