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

export const select = (name, options) =>
  h("select", { name }, options.map(([value, text]) => h("option", { value }, text)));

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
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

let toastTimer;

export function toast(text, tone = "") {
  const holder = document.querySelector("#toast");
  fill(holder, h("p", { class: tone }, capital(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), 4000 + 60 * text.length);
}

/** Runs `action` with `control` marked busy. A failure is told in the open dialog, or else as a toast. */
export async function attempt(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch ({ message }) {
    const place = document.querySelector("dialog[open] .problem");
    if (place) place.textContent = capital(message);
    else toast(message, "bad");
  } finally {
    control.ariaBusy = null;
  }
}

export function button(text, action, attributes = {}) {
  const element = h("button", { type: "button", onclick: () => attempt(element, action), ...attributes }, text);
  return element;
}

export const footer = (...buttons) => [h("p", { class: "problem", role: "alert" }), h("footer", {}, buttons)];

/** A form in a dialog. It closes once `submit(values)` has succeeded. */
export function ask(title, content, verb, submit) {
  const confirm = h("button", { class: "primary" }, verb);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(confirm, async () => {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    });
  };
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { class: "stack", onsubmit },
      h("h2", {}, title), content, footer(button("Cancel", () => dialog.close()), confirm)));
  document.body.append(dialog);
  dialog.showModal();
}
