// The data, and the pieces that sections are built from. Text only ever enters the page as a text
// node or an attribute's value, so nothing in an id, a title or a term can be markup.

const data = JSON.parse(document.getElementById("data").textContent);
const noun = data.only_views ? "view" : "event";

const isPhone = () => innerWidth < 500;
const whole = new Intl.NumberFormat("en").format;
const counted = (count, thing) => `${whole(count)} ${thing}${count === 1 ? "" : "s"}`;
const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
const signed = (number, digits) =>
  new Intl.NumberFormat("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  })
    .format(number)
    .replace("-", "−");
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// Some is never rounded to none, nor most to all.
function percent(part) {
  if (part > 0 && part < 0.001) return "<0.1%";
  if (part < 1 && part > 0.99) return ">99%";
  return `${(100 * part).toFixed(part > 0 && part < 0.0995 ? 1 : 0)}%`;
}

// make("p.note", { id: "…" }, "text", child). The properties may be left out, and so is a child
// that is false or null.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (typeof value === "function") element.addEventListener(key, value);
      else element.setAttribute(key, value);
    }
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const card = (title, ...children) =>
  make("div.card.stack", title && make("h3", title), ...children);
const lead = (...text) => make("p.lead", ...text);
const note = (...text) => make("p.note", ...text);
const heading = (left, right) => make("div.heading", left, make("span.figure", right));

// A path reads left to right even if its words do not.
const text = (words) => make("bdi", words.startsWith("/") ? { dir: "ltr" } : {}, words);

function bar(part) {
  const filled = make("div");
  filled.style.width = `${100 * Math.max(0, part)}%`;
  return make("div.bar", { "aria-hidden": true }, filled);
}

// Explanations open like this, and never as tips, which touch and the keyboard cannot reach.
const details = (summary, ...content) => make("details", make("summary", summary), ...content);
const empty = (reason, command) => make("p.empty", reason, command && make("code", command));
const shareRow = (label, count, total, longest = total) =>
  make("li", heading(label, `${whole(count)} · ${percent(count / total)}`), bar(count / longest));

// Columns from `firstNumber` on hold figures.
function table(names, rows, firstNumber = 1) {
  const cells = (tag, row) =>
    row.map((cell, at) => make(at < firstNumber ? tag : `${tag}.number`, cell));
  return make(
    "table",
    make("thead", make("tr", cells("th", names))),
    make(
      "tbody",
      rows.map((row) => make("tr", cells("td", row))),
    ),
  );
}

// It scrolls sideways on a phone, also by keyboard.
const wideTable = (names, rows) => make("div.wide", { tabindex: 0 }, table(names, rows));

// Puts the first few rows into the list, and gives a button for more. `shown` hears how many are in.
function moreButton(list, rows, draw, few, shown = () => {}) {
  const more = make("button.pill", { click: () => add(4 * few).focus() });
  function add(count) {
    const added = rows.slice(list.children.length, list.children.length + count).map(draw);
    list.append(...added);
    more.hidden = list.children.length === rows.length;
    more.textContent = `Show more (${whole(rows.length - list.children.length)} left)`;
    added[0]?.setAttribute("tabindex", -1);
    shown(list.children.length);
    return added[0];
  }
  add(few);
  return more;
}

function someCards(rows, cardOf) {
  const grid = make("div.cards");
  return [grid, moreButton(grid, rows, cardOf, isPhone() ? 3 : 6)];
}

function shownOf({ rows, total }, command) {
  const words = `The report has room for ${whole(rows.length)} of ${whole(total)}; `;
  return rows.length < total && note(words, make("code", command), " gives any.");
}
