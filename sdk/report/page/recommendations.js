// The search box, and what is recommended after the chosen page.

const MATCHES_SHOWN = 8;
const answerBox = make("div.stack", { "aria-live": "polite" });

// Case, accents and the Arabic forms of two Persian letters do not matter in a search.
const folded = (words) =>
  words
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\u200c]/gu, "")
    .replaceAll("\u064a", "\u06cc")
    .replaceAll("\u0643", "\u06a9");

function reasonFor(why) {
  if (why.fallback) return ["Popular across the site; the model had no more to offer"];
  const { plugin, plugins } = data.recommendations;
  const source = why.member ?? plugin;
  const parts = [make("abbr", { title: plugins?.[source] ?? "" }, source)];
  if (why.item !== undefined)
    parts.push(", after ", text(pages[why.item].title || pages[why.item].id));
  if (why.group !== undefined && !why.member) parts.push(`, in group ${why.group}`);
  if (why.terms)
    parts.push(", for ", ...why.terms.flatMap((term, at) => [at > 0 && ", ", text(term)]));
  else if (why.class) parts.push(", for ", text(why.class));
  return ["Found by ", ...parts];
}

// `evidence` gives a sentence on a page, from the events themselves.
function hitList(hits, evidence = () => "") {
  const best = Math.max(...hits.map(([, score]) => score));
  const entry = ([page, score, why]) =>
    make(
      "li",
      heading(pageName(page), why.fallback ? "" : `score ${score.toPrecision(2)}`),
      best > 0 && bar(score / best),
      make("p.note", evidence(page), reasonFor(why), "."),
    );
  return hits.length > 0 ? make("ol.ranked", hits.map(entry)) : make("p.note", "Nothing.");
}

function nextList(next, departures) {
  const entry = ([page, count]) =>
    make(
      "li",
      heading(pageName(page), `${whole(count)} · ${percent(count / departures)}`),
      bar(count / next[0][1]),
    );
  return next.length > 0
    ? make("ol.ranked", next.slice(0, 6).map(entry))
    : make("p.note", "No one has gone on from this page.");
}

function choosePage(page) {
  const [, hits, departures, next] = recommended.get(page);
  const { id, title, views, link } = pages[page];
  const taken = new Map(next);
  const evidence = (hit) =>
    taken.has(hit) ? `Came next ${whole(taken.get(hit))} of ${counted(departures, "time")}. ` : "";
  const name = text(title || id);
  answerBox.replaceChildren(
    heading(
      make(
        "h3.chosen",
        { tabindex: -1, title: id },
        "After ",
        link ? make("a", { href: link, rel: "noreferrer" }, name) : name,
      ),
      counted(views, "view"),
    ),
    make(
      "div.split",
      card("Recommended, and why", hitList(hits, evidence)),
      card("Where visitors went", nextList(next, departures)),
    ),
  );
}

function visitPage(page) {
  choosePage(page);
  document.getElementById("recommendations").scrollIntoView();
  answerBox.querySelector(".chosen").focus({ preventScroll: true });
}

function searchBox() {
  const entries = [...recommended.keys()].map((page) => [
    page,
    folded(`${pages[page].id}\n${pages[page].title}`).split("\n"),
  ]);
  const list = make("ul", {
    id: "matches",
    role: "listbox",
    "aria-label": "Matching pages",
    hidden: "",
  });
  let matches = [];
  let active = 0;

  function open(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }
  function highlight(at) {
    active = (at + matches.length) % matches.length;
    for (const [place, option] of [...list.children].entries()) {
      option.setAttribute("aria-selected", place === active);
    }
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }
  function accept(page) {
    choosePage(page);
    open(false);
  }
  function search() {
    const wanted = folded(input.value).trim();
    const words = wanted.split(/\s+/);
    matches = entries
      .filter(([, names]) => words.every((word) => names.some((name) => name.includes(word))))
      .sort(([, a], [, b]) => (wanted ? b.includes(wanted) - a.includes(wanted) : 0))
      .slice(0, MATCHES_SHOWN)
      .map(([page]) => page);
    const option = (page, at) =>
      make(
        "li",
        { id: `match-${at}`, role: "option", click: () => accept(page) },
        heading(plainName(page), counted(pages[page].views, "view")),
      );
    const none = make("li.note", { role: "option", "aria-disabled": true }, "No page matches.");
    list.replaceChildren(...(matches.length > 0 ? matches.map(option) : [none]));
    open(true);
    if (matches.length > 0) highlight(0);
  }
  function press(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (move) event.preventDefault();
    if (event.key === "Escape") open(false);
    else if (move && list.hidden) search();
    else if (list.hidden || matches.length === 0) return;
    else if (move) highlight(active + move);
    else if (event.key === "Enter") accept(matches[active]);
  }

  const input = make("input", {
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    spellcheck: false,
    placeholder: "Find a page by its address or title",
    "aria-label": "Find a page",
    "aria-controls": "matches",
    "aria-autocomplete": "list",
    "aria-expanded": false,
    input: search,
    click: search,
    keydown: press,
    blur: () => open(false),
  });
  // A click on a match must not take the focus, which would close the list under the pointer.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return make("div.search", input, list);
}

function recommendationsSection(section) {
  choosePage(section.rows[0][0]);
  return [
    lead(
      "What the model ",
      make("strong", text(section.model)),
      " offers a visitor who has read one page. Search for a page, or pick one anywhere in this report.",
    ),
    searchBox(),
    answerBox,
    shownOf(section, "footpath recommend DB --session PAGE"),
  ];
}
