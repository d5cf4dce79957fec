// Building the page. Strings only ever become text nodes or attribute values, never markup.

function filled(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), children);

export const muted = (...text) => h("p", { class: "muted" }, text);

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

export const notice = (...text) => h("p", { class: "notice" }, text);

export const field = (label, control) => h("label", {}, label, control);

export const optionsOf = (options) => options.map(([value, text]) => h("option", { value }, text));

export const select = (name, options) => h("select", { name }, optionsOf(options));

/** Returns a function that redraws `element` from its arguments, when they have changed. */
export function redrawn(element, draw) {
  let last;
  return (...data) => {
    const key = JSON.stringify(data);
    if (key !== last) fill(element, draw(...data));
    last = key;
  };
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const spoken = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const titled = (name) => capital(spoken(name));
export const choice = (name) => [name, titled(name)];
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

let toastTimer;

export function toast(text, tone = "") {
  const holder = document.querySelector("#toast");
  fill(holder, h("p", { class: tone }, capital(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), 4000 + 60 * text.length);
}

/** Runs `action` with `control` marked busy. A failure is told in its dialog, or else as a toast. */
export async function attempt(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch ({ name, message }) {
    const place = control.closest("dialog[open]")?.querySelector(".problem");
    if (place) place.textContent = capital(message);
    else if (name !== "AbortError") toast(message, "bad");
  } finally {
    control.ariaBusy = null;
  }
}

// A double click's second half lands on whatever the first has brought up, or undoes it.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

export function button(text, action, attributes = {}) {
  const element = h("button", { type: "button", onclick: () => attempt(element, action), ...attributes }, text);
  return element;
}

/** A button for each state. Unlike a toggle, pressing one twice does no more than pressing it once. */
export function segments(label, choices, choose) {
  const buttons = choices.map(([value, text]) => button(text, () => choose(value)));
  const show = (current) => choices.forEach(([value], index) => (buttons[index].ariaPressed = value === current));
  return { element: h("div", { class: "segments states", role: "group", "aria-label": label }, buttons), show };
}

/**
 * A form in a dialog, which closes once `submit` has succeeded. Slow work belongs in `prepare(signal)`,
 * which Cancel breaks off: `submit(values, prepared)` is past cancelling.
 */
export function ask(title, content, verb, submit, prepare = () => {}) {
  const closed = new AbortController();
  const [cancel, confirm] = [button("Cancel", () => dialog.close()), h("button", { class: "primary" }, verb)];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(confirm, async () => {
      const prepared = await prepare(closed.signal);
      if (!dialog.open) return;
      cancel.disabled = true;
      await Promise.resolve(submit(Object.fromEntries(new FormData(event.target)), prepared)).finally(() => (cancel.disabled = false));
      dialog.close();
    });
  };
  const onclose = () => {
    closed.abort();
    dialog.remove();
  };
  const dialog = h("dialog", { "aria-label": title, onclose, oncancel: (event) => cancel.disabled && event.preventDefault() },
    h("form", { class: "stack", onsubmit },
      h("h2", {}, title), content, h("p", { class: "problem", role: "alert" }), h("footer", {}, cancel, confirm)));
  document.body.append(dialog);
  dialog.showModal();
}

/** Updates several parts as one. */
export const together = (...parts) => (state) => parts.flat().forEach((part) => part.update(state));
