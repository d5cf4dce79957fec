// Teaching a gesture. The daemon keeps the lesson, so a reloaded page picks it up where it was.

import { get, post } from "./api.js";
import { ask, attempt, button, capital, card, choice, field, fill, h, muted, notice, plural, select, setText, spoken, titled, toast } from "./dom.js";
import { bestView, cameraPicture } from "./live.js";
import { player } from "./skeleton.js";

const STEPS = [["Record", "countdown", "recording", "failed"], ["Review", "learning", "review"], ["Try", "trial"]];

let audio, beeped;

// Whoever teaches stands too far from the screen to read it. Browsers allow sound only after a press.
const allowSound = () => void (audio ??= new AudioContext()).resume();

function beep(pitch) {
  if (audio?.state !== "running") return;
  const tone = new OscillatorNode(audio, { frequency: pitch });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.15);
}

export function askToTeach(catalogue) {
  ask("Teach a gesture", [
    field("Name", h("input", { name: "name", required: true, maxlength: 64, autocomplete: "off", autocapitalize: "none", placeholder: "salute" })),
    catalogue.simulated.length > 0 && field("The simulated figure shows", select("mime", catalogue.moves.untaught.map(choice))),
    muted("After a countdown, do it once at each of five beeps, and lower your arms in between. Choose a large movement of under three seconds that nobody makes by accident."),
  ], "Start", async ({ name, mime }) => {
    allowSound();
    await post("teach/start", { name, mime });
    location.hash = "#teach";
  });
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

const again = ({ id, name, mime }) => button("Record again", () => post("teach/start", { name, mime, replacing: id }));

const discard = ({ id, name }) => button("Discard", () =>
  ask(`Discard ${spoken(name)}?`, muted("What was recorded is lost, also to whoever has this lesson open on another page."), "Discard", async () => {
    await post("teach/discard", { id });
    location.hash = "#gestures";
  }));

const keep = ({ id, name }, attributes) => button("Keep", async () => {
  await post("teach/keep", { id });
  location.hash = "#gestures";
  toast(`${titled(name)} is ready. Bind it to a device.`);
}, attributes);

const STAGES = {
  countdown: () => prompter(({ count }) => [`${count}`, "Step back, so that all of you is in view"]),

  recording: () => prompter(({ count, of }) => [`${count} of ${of}`, "Do it once, then lower your arms"]),

  learning: () => ({ element: h("div", { class: "prompt" }, h("progress", { "aria-label": "Learning" }), muted("Learning. This takes a few seconds.")) }),

  failed: (teaching) => ({ element: notice(capital(teaching.problem)), buttons: [again(teaching)] }),

  review(teaching) {
    const element = h("div", { class: "stack" });
    attempt(element, async () => {
      const { repetitions, warnings } = await get(`review/${teaching.id}`);
      fill(element,
        h("p", {}, `Found ${plural(repetitions.length, "repetition")}. Check that each shows the whole gesture.`),
        h("div", { class: "repetitions" }, repetitions.map((movement, index) =>
          h("div", { class: "stage" }, player(movement, `Repetition ${index + 1}`)))),
        [teaching.problem, ...warnings].map((warning) => warning && notice(capital(warning))));
    });
    return { element, buttons: [again(teaching), keep(teaching), button("Try it", () => post("teach/try", { id: teaching.id }), { class: "primary" })] };
  },

  trial(teaching, catalogue) {
    const other = (heard) => heard && heard !== teaching.name;
    const prompt = prompter(({ count, heard }) => [
      `${count}`,
      other(heard) ? `That was taken for ${spoken(heard)}` : count ? `Recognised ${plural(count, "time")}` : "Do it now. Nothing will switch or move.",
    ]);
    const bar = h("div", { class: "bar marked" });
    const move = teaching.mime ?? catalogue.moves.untaught[0];
    return {
      element: h("div", { class: "stack" }, prompt.element, bar),
      buttons: [
        button("Back", () => post("teach/back", { id: teaching.id })),
        catalogue.simulated.length > 0 && button("Let the figure try", () => post("demo/perform", { name: move })),
        keep(teaching, { class: "primary" }),
      ],
      update(state) {
        prompt.update(state);
        bar.style.setProperty("--value", state.teaching.score);
        bar.style.setProperty("--threshold", state.teaching.threshold);
      },
    };
  },
};

export function teachView(catalogue) {
  const element = h("div", { class: "lesson", onclick: allowSound });
  const silent = h("div", { class: "notice row" }, "The beeps are off.", button("Turn sound on", allowSound));
  let shown, stage;

  function show(teaching) {
    if (!teaching) return fill(element, card("No lesson is open", h("p", {}, h("a", { href: "#gestures" }, "Back to the gestures"))));
    stage = STAGES[teaching.stage](teaching, catalogue);
    const steps = STEPS.map(([title, ...stages]) => h("li", { "aria-current": stages.includes(teaching.stage) && "step" }, title));
    const heading = h("h2", { tabindex: -1 }, `Teaching ${spoken(teaching.name)}`);
    fill(element, h("section", { class: "card stack", "aria-label": "Teaching" },
      h("div", { class: "row wrap" }, heading, h("ol", { class: "steps" }, steps)),
      silent, stage.element, h("footer", {}, discard(teaching), stage.buttons)));
    heading.focus({ preventScroll: true });
  }

  function update(state) {
    const { teaching } = state, key = `${teaching?.id} ${teaching?.stage}`;
    if (key !== shown) show(teaching);
    shown = key;
    if (!teaching) return;
    stage.update?.(state);
    silent.hidden = audio?.state === "running" || !stage.update;
    const cue = ["recording", "trial"].includes(teaching.stage) && teaching.count > 0 && `${key} ${teaching.count}`;
    if (cue && cue !== beeped) beep(teaching.stage === "trial" ? 1175 : 880);
    beeped = cue;
  }
  if (navigator.userActivation?.hasBeenActive) allowSound();
  return { element, update };
}
