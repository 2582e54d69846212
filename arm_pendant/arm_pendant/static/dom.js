// Elements are only ever made here, from text nodes, so that nothing a user types becomes markup.

export const $ = (id) => document.getElementById(id);

export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

export const option = (value, label = value) => make("option", { value }, label);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A zero has no sign, and nor has a half turn: there it would flicker.
export function fixed(value, digits = 1) {
  return value.toFixed(digits).replace(/^-(?=0\.?0*$)/, "");
}

export const angle = (degrees, digits) => fixed(degrees, digits).replace(/^-(?=180\.?0*$)/, "");

export const sentence = (text) => (/^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text) + (text.endsWith(".") ? "" : ".");

export function toggle(button, onChange) {
  button.onclick = () => onChange((button.ariaPressed = String(button.ariaPressed !== "true")) === "true");
}
