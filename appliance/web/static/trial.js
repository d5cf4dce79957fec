// A trial: the observe switch, what fired or would have, and what to change.

import { get, post } from "./api.js";
import { ask, button, capital, card, fill, h, muted, notice, plural, segments, setText, titled, toast } from "./dom.js";
import { undoBar } from "./rules.js";
import { askToUnlearn } from "./why.js";

const PERIODS = [[1, "Day"], [7, "Week"], [30, "Month"]];
const REFRESH_MS = 5000;
const QUIET_REFRESH_MS = 30000; // while no gesture comes in

let days = 7;

const commands = (row) => row.fired + row.would_have;
const rate = (row) => (row.per_hour == null ? "–" : row.per_hour.toFixed(1));
const duration = (hours) => (hours < 1 / 60 ? "under a minute" : hours < 1 ? `${Math.round(60 * hours)} min` : `${hours.toFixed(1)} h`);

function modeCard() {
  const text = muted();
  const choices = segments("Mode", [["observe", "Observe"], ["control", "Control"]], (mode) => post("mode", { mode }));
  const element = h("section", { class: "card row wrap" }, h("div", {}, h("h2", {}, "Mode"), text), choices.element);
  function update({ status }) {
    choices.show(status.mode);
    setText(text, status.mode === "observe"
      ? "Rules are worked out and logged, and drive nothing."
      : "Rules drive the devices. Observe for a day to learn how often they fire unasked.");
  }
  return { element, update };
}

function chart(hours) {
  const [most, longest] = [commands, (row) => row.present_hours].map((measure) => Math.max(...hours.map(measure)) || 1);
  const bar = (kind, share) => {
    const element = h("i", { class: kind });
    element.style.height = `${100 * share}%`;
    return element;
  };
  return h("figure", { class: "stack" },
    h("ol", { class: "chart", "aria-label": "By hour of the day" }, hours.map((row) => {
      const words = `${row.hour}:00, occupied for ${duration(row.present_hours)}: ${row.fired} fired, ${row.would_have} would have`;
      return h("li", { title: words, "aria-label": words },
        h("div", { class: "counts" }, commands(row) > 0 && h("small", {}, `${commands(row)}`), bar("would", 0.85 * row.would_have / most), bar("fired", 0.85 * row.fired / most)),
        h("div", { class: "presence" }, bar("present", row.present_hours / longest)),
        h("small", { class: "muted" }, row.hour % 3 === 0 && `${row.hour}`));
    })),
    h("p", { class: "muted legend" }, [["fired", "Fired"], ["would", "Would have"], ["present", "Time occupied"]].map(([kind, text]) =>
      h("span", { class: `key ${kind}` }, text))));
}

function table(key, rows) {
  return rows.length > 0 && card(`By ${key}`, h("table", {},
    h("thead", {}, h("tr", {}, [capital(key), "Seen", "Fired", "Would have", "An hour"].map((title) => h("th", { scope: "col" }, title)))),
    h("tbody", {}, rows.map((row) => h("tr", {},
      h("th", { scope: "row" }, titled(row[key] ?? "elsewhere")), [row.events, row.fired, row.would_have, rate(row)].map((figure) => h("td", {}, `${figure}`)))))));
}

function proposalsCard({ proposals }, { revision }) {
  const accept = ({ changes }) => post("report/accept", { changes, days, revision }).then(() => toast("Applied, and saved in config.toml."));
  return card("Proposals", h("ul", { class: "entries" }, proposals.length
    ? proposals.map((proposal) => h("li", { class: "entry" }, capital(proposal.text), button("Apply", () => accept(proposal))))
    : h("li", {}, muted("None. They come from what would have fired while the room was only observed."))));
}

function learningCard({ keep_features }) {
  const keep = (on) => post("keep-features", { on });
  const stop = () => ask("Stop keeping features?", muted("Those that have been kept are deleted."), "Stop", () => keep(false));
  async function unlearn() {
    const count = (await get(`report/${days}`)).trial?.kept;
    if (!count) throw new Error("no features are kept yet; observe until something would have fired");
    askToUnlearn("Nobody meant any of these", `The model will learn that the trial's ${plural(count, "event")} should not fire.`, "teach/none-meant", { count });
  }
  return h("section", { class: "card row wrap" },
    h("div", {}, h("h2", {}, "Learn from a trial"), muted(keep_features
      ? "While observing, the features of each gesture are kept, but no skeletons."
      : "Ask before the trial. It then keeps the features of each gesture, but no skeletons.")),
    h("div", { class: "chips" }, keep_features
      ? [button("Stop keeping", stop), button("Nobody meant any of these", unlearn)]
      : button("Keep features", () => keep(true))));
}

export function trialView(catalogue) {
  const mode = modeCard();
  const period = segments("Period", PERIODS, (chosen) => ((days = chosen), load()));
  const [summary, figure, rest] = [muted("Loading…"), h("div"), h("div", { class: "stack" })];
  let loaded = -Infinity, stamp, shown;

  async function load() {
    loaded = performance.now();
    period.show(days);
    try {
      const report = await get(`report/${days}`);
      const total = (key) => report.gestures.reduce((sum, row) => sum + row[key], 0);
      setText(summary, `In ${duration(report.present_hours)} with people in the room, gestures fired ${plural(total("fired"), "time")}${total("would_have") ? `, and would have fired ${total("would_have")} more` : ""}.`);
      fill(figure, chart(report.hours));
      const key = JSON.stringify([report.proposals, report.gestures, report.zones]);
      if (key !== shown) fill(rest, proposalsCard(report, catalogue), table("gesture", report.gestures), table("zone", report.zones));
      shown = key;
    } catch ({ message }) {
      fill(figure, notice(capital(message)));
      [stamp, summary.textContent] = [undefined, ""];
    }
  }

  function update(state) {
    mode.update(state);
    if (performance.now() - loaded < (state.history === stamp ? QUIET_REFRESH_MS : REFRESH_MS)) return;
    stamp = state.history;
    load();
  }
  const element = h("div", { class: "stack" },
    mode.element, learningCard(catalogue), undoBar(catalogue),
    h("section", { class: "card stack" }, h("div", { class: "row wrap" }, h("h2", {}, "Report"), period.element), summary, figure),
    rest);
  return { element, update };
}
