"use strict";

const byID = (id) => document.getElementById(id);
const report = JSON.parse(byID("report").textContent);

// Children that are strings become text nodes, so nothing from a run is read as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child));
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Offers choices of [value, label], keeps the chosen one if it can, and hides a list of one.
function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, label]) => html("option", { value }, shorten(label, 90))));
  if (choices.some(([value]) => String(value) === chosen)) select.value = chosen;
  select.parentElement.hidden = choices.length < 2;
}

function shorten(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  const tail = Math.floor(length / 2) - 1;
  return characters.slice(0, length - tail - 1).join("") + "…" + characters.slice(-tail).join("");
}

const isShare = (metric) => report.shares.includes(metric);
const format = (metric, value) => String(isShare(metric) ? +(100 * value).toFixed(1) : +value.toPrecision(4));
const withInterval = (metric, e) => `${format(metric, e.value)} (${e.no_interval ? "no interval" : `${format(metric, e.low)} to ${format(metric, e.high)}`})`;
const nameOf = (place) => place.map(({ axis, value }) => `${axis}=${shorten(value, 40)}`).join(", ");
