// Recent gestures and near misses, and what came of each.

import { get, post } from "./api.js";
import { ask, badge, button, card, fill, h, muted, percent, spoken, titled, toast } from "./dom.js";
import { player } from "./skeleton.js";

// Outcomes are matched by their ends, since those about one device begin with its name.
const EXPLANATIONS = [
  ["not sure enough", "The score stayed under the threshold. Make the gesture larger and face a camera, or raise sensitivity in config.toml."],
  ["hidden", "The cameras could only guess where it was. Step clear of furniture, or aim a camera at this spot."],
  ["not armed", "The rule wants its arming gesture first, from the same person, a moment before."],
  ["cooling down", "The rule had only just fired."],
  ["paused", "Gesture control is paused. Resume it under Devices."],
  ["teaching", "Gestures drive nothing while one is being taught."],
  ["offline", "The command could not be delivered. Devices says why."],
  ["no rule", "Nothing is bound to this gesture. Bind it under Gestures."],
];

const explanationOf = (outcome) => EXPLANATIONS.find(([end]) => outcome.endsWith(end))?.[1];

/** Returns an update function that calls `onChange(entries)` whenever there are new ones. */
export function followHistory(onChange) {
  let latest;
  return async (state) => {
    if (state.latest === latest) return;
    latest = state.latest;
    const entries = await get("history").catch(() => (latest = undefined));
    if (latest === state.latest) onChange(entries.map((entry) => ({ ...entry, time: Date.now() - 1000 * entry.age })));
  };
}

function timeOf(entry) {
  const time = new Date(entry.time);
  return time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
}

const outcomeBadges = (entry) =>
  h("span", { class: "chips" }, entry.outcomes.map((outcome) =>
    badge(spoken(outcome), !entry.fired || outcome === "no rule" ? "" : explanationOf(outcome) ? "warn" : "good")));

export const entryLine = (entry) =>
  h("span", { class: "entry" },
    h("span", {},
      h("strong", {}, entry.fired ? titled(entry.gesture) : `Nearly ${spoken(entry.gesture)}`),
      h("small", { class: "muted" }, `${timeOf(entry)} · ${percent(entry.confidence)}`)),
    outcomeBadges(entry));

function disown(entry) {
  ask("That was not a gesture",
    muted(`The model will learn that this movement is not ${spoken(entry.gesture)}. It takes a few seconds, and can be undone under Gestures.`),
    "Teach it", async () => {
      const { warnings } = await post("teach/not-a-gesture", { id: entry.id });
      toast(["Learned.", ...warnings].join(" "));
    });
}

async function showDetail(detail, entry) {
  const stage = h("div", { class: "stage" });
  fill(detail, h("section", { class: "card stack" },
    h("div", { class: "row" }, h("h2", {}, titled(entry.gesture)), outcomeBadges(entry)),
    stage,
    h("p", {}, `${entry.fired ? "Recognised" : "A near miss"} at ${timeOf(entry)}: person ${entry.person}, ${percent(entry.confidence)} sure.`),
    [...new Set(entry.outcomes.map(explanationOf))].map((text) => text && muted(text)),
    button("That was not a gesture", () => disown(entry))));
  await get(`history/${entry.id}`).then(
    (movement) => fill(stage, player(movement, `Replay of ${spoken(entry.gesture)}`)),
    ({ message }) => fill(stage, h("p", { class: "note" }, message)));
}

export function whyView() {
  const list = h("ul", { class: "entries choices" });
  const detail = h("div", { class: "detail" });
  const empty = muted("Nothing yet. Gestures and near misses appear here as they happen.");
  const rows = new Map();
  let chosen;

  function choose(entry) {
    chosen = entry.id;
    for (const [id, row] of rows) row.firstChild.ariaPressed = id === chosen;
    showDetail(detail, entry);
  }

  // Rows are added and dropped one by one, so that the keyboard keeps its place.
  const update = followHistory((entries) => {
    const kept = new Set(entries.map((entry) => entry.id));
    for (const [id, row] of rows) if (!kept.has(id) && rows.delete(id)) row.remove();
    for (const entry of entries.toReversed().filter(({ id }) => !rows.has(id))) {
      const show = () => {
        choose(entry);
        detail.scrollIntoView({ block: "nearest" });
      };
      rows.set(entry.id, h("li", {}, button(entryLine(entry), show, { "aria-pressed": "false" })));
      list.prepend(rows.get(entry.id));
    }
    empty.hidden = entries.length > 0;
    if (!chosen && entries.length) choose(entries[0]);
  });
  return { element: h("div", { class: "halves why" }, card("Recent events", empty, list), detail), update };
}
