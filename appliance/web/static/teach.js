// Teaching a gesture. The daemon keeps the session, so a reloaded page picks it up where it was.

import { get, post } from "./api.js";
import { ask, attempt, button, capital, fill, footer, h, muted, plural, select, setText, spoken, titled, toast } from "./dom.js";
import { bestView, cameraPicture } from "./live.js";
import { player } from "./skeleton.js";

const STEPS = [["Record", "countdown", "recording", "failed"], ["Review", "learning", "review"], ["Try", "trial"]];

const cancel = () => post("teach/cancel");
const dialog = h("dialog", { class: "wide", "aria-label": "Teaching", onclose: () => shown && attempt(dialog, cancel) });
document.body.append(dialog);

let shown, stage, mime, audio, beeped;

export function askToTeach(catalogue) {
  ask("Teach a gesture", [
    h("label", {}, "Name", h("input", { name: "name", required: true, maxlength: 64, autocomplete: "off", autocapitalize: "none", placeholder: "salute" })),
    catalogue.simulated.length > 0 &&
      h("label", {}, "The simulated figure shows", select("mime", catalogue.moves.untaught.map((move) => [move, titled(move)]))),
    muted("After a countdown, do it once at each of five beeps, and lower your arms in between. Choose a large movement of under three seconds that nobody makes by accident."),
  ], "Start", async (values) => {
    audio ??= new AudioContext();
    mime = values.mime;
    await post("teach/start", { name: values.name, mime });
  });
}

// Whoever teaches stands too far from the screen to read it.
function beep(pitch) {
  if (!audio) return;
  const tone = new OscillatorNode(audio, { frequency: pitch });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.15);
}

/** The teacher, through the camera that sees most, beside a large number. */
function prompter(describe) {
  const picture = cameraPicture("What the best camera sees");
  const [number, text] = [h("strong"), h("span")];
  const element = h("div", { class: "halves" },
    h("div", { class: "stage view" }, picture.element), h("p", { class: "prompt", "aria-live": "assertive" }, number, text));
  function update({ teaching, bodies }) {
    const best = bestView(bodies);
    picture.draw(best);
    const [big, small] = describe(teaching);
    setText(number, big);
    setText(text, best.length ? small : "Nobody is in view");
  }
  return { element, update };
}

const again = ({ name }) => button("Record again", () => post("teach/start", { name, mime }));

const keep = ({ name }, attributes) => button("Keep", async () => {
  await post("teach/keep");
  toast(`${titled(name)} is ready. Bind it to a device.`);
}, attributes);

const STAGES = {
  countdown: () => prompter(({ count }) => [`${count}`, "Step back, so that all of you is in view"]),

  recording: () => prompter(({ count, of }) => [`${count} of ${of}`, "Do it once, then lower your arms"]),

  learning: () => ({ element: h("div", { class: "prompt" }, h("progress", { "aria-label": "Learning" }), muted("Learning. This takes a few seconds.")) }),

  failed: (teaching) => ({ element: h("p", { class: "notice" }, capital(teaching.problem)), buttons: [again(teaching)] }),

  review(teaching) {
    const element = h("div", { class: "stack" });
    attempt(element, async () => {
      const { repetitions, warnings } = await get("review");
      fill(element,
        h("p", {}, `Found ${plural(repetitions.length, "repetition")}. Check that each shows the whole gesture.`),
        h("div", { class: "repetitions" }, repetitions.map((movement, index) =>
          h("div", { class: "stage" }, player(movement, `Repetition ${index + 1}`)))),
        warnings.map((warning) => h("p", { class: "notice" }, capital(warning))));
    });
    return { element, buttons: [again(teaching), keep(teaching), button("Try it", () => post("teach/try"), { class: "primary" })] };
  },

  trial(teaching, catalogue) {
    const other = (heard) => heard && heard !== teaching.name;
    const prompt = prompter(({ count, heard }) => [
      `${count}`,
      other(heard) ? `That was taken for ${spoken(heard)}` : count ? `Recognised ${plural(count, "time")}` : "Do it now. Nothing will switch or move.",
    ]);
    const bar = h("div", { class: "bar marked" });
    const move = mime ?? catalogue.moves.untaught[0];
    return {
      element: h("div", { class: "stack" }, prompt.element, bar),
      buttons: [
        catalogue.simulated.length > 0 && button("Let the figure try", () => post("demo/perform", { name: move })),
        keep(teaching, { class: "primary" }),
      ],
      update(state) {
        prompt.update(state);
        bar.style.setProperty("--value", state.teaching.score);
        bar.style.setProperty("--threshold", state.threshold);
      },
    };
  },
};

export function followTeaching(state, catalogue) {
  const { teaching } = state;
  if (teaching?.stage !== shown) {
    shown = teaching?.stage;
    if (!teaching) return dialog.close();
    stage = STAGES[shown](teaching, catalogue);
    const steps = STEPS.map(([title, ...stages]) => h("li", { "aria-current": stages.includes(shown) && "step" }, title));
    fill(dialog, h("div", { class: "stack" },
      h("div", { class: "row wrap" }, h("h2", { tabindex: -1 }, `Teaching ${spoken(teaching.name)}`), h("ol", { class: "steps" }, steps)),
      stage.element, footer(button("Discard", cancel), stage.buttons)));
    if (!dialog.open) dialog.showModal();
    (dialog.querySelector(".primary") ?? dialog.querySelector("h2")).focus();
  }
  if (!teaching) return;
  stage.update?.(state);
  const cue = ["recording", "trial"].includes(shown) && teaching.count > 0 && `${shown} ${teaching.count}`;
  if (cue && cue !== beeped) beep(shown === "trial" ? 1175 : 880);
  beeped = cue;
}
