// The box that finds a page by its title or address.

const MATCHES_AT_ONCE = 100;

// What is not UTF-8 stays encoded, as it does in an id.
const decoded = (words) =>
  words.replace(/(%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });

// Encoding, case, accents and the Arabic forms of two Persian letters do not matter in a search.
const folded = (words) =>
  decoded(words)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\u200c]/gu, "")
    .replaceAll("\u064a", "\u06cc")
    .replaceAll("\u0643", "\u06a9");

// What was typed, and then ever less of it: a pasted address has parts that a page's id may lack.
function formsOf(typed) {
  const address = typed.replace(/#.*/, "");
  const local = address.replace(/^(https?:\/\/[^/?]*|[^/?\s]+\.[^/?\s]+(?=\/))\/?/i, "/");
  const [full, path] = [address, local].map((form) => form.replace(/\?.*/, ""));
  const untracked = local.replace(/(?<=[?&])(utm_\w+|\w+clid)=[^&]*&?/g, "").replace(/[?&]$/, "");
  const forms = [
    typed,
    address,
    local,
    untracked,
    full,
    path,
    path.replace(/\/(index\.\w+)?$/, ""),
  ];
  return forms.filter((form, at) => at === 0 || form).map(folded);
}

// The page that was meant exactly, and then the busiest of those that have every word.
function matchesFor(typed, entries) {
  const forms = formsOf(typed.trim());
  const firstFound = (matches) => {
    for (const form of forms) {
      const found = entries.filter(([, names]) => matches(names, form));
      if (found.length > 0) return found.map(([page]) => page);
    }
    return [];
  };
  const exact = firstFound((names, form) => form && names.includes(form));
  // Every path has a slash.
  const partial = firstFound(
    (names, form) =>
      (form !== "/" || form === forms[0]) &&
      form.split(/\s+/).every((word) => names.some((name) => name.includes(word))),
  );
  return [...new Set([...exact, ...partial])];
}

function searchBox(accept) {
  const entries = [...places.keys()].map((page) => [
    page,
    [pages[page].id, pages[page].title].map(folded),
  ]);
  const list = make("ul", {
    id: "matches",
    role: "listbox",
    tabindex: -1,
    "aria-label": "Matching pages",
    scroll: () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && showMore(),
  });
  const tally = make("p.note", { role: "status" });
  // A click on a match must not take the focus, which would close the list under the pointer.
  const popup = make(
    "div.popup",
    { hidden: "", mousedown: (event) => event.preventDefault() },
    tally,
    list,
  );
  let matches = [];
  let active = 0;

  function open(isOpen) {
    popup.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }
  function choose(page) {
    open(false);
    accept(page);
  }
  function showMore() {
    const first = list.children.length;
    const option = (page, at) =>
      make(
        "li",
        { id: `match-${first + at}`, role: "option", click: () => choose(page) },
        heading(make("span.name", nameParts(page, true)), counted(pages[page].events, noun)),
      );
    list.append(...matches.slice(first, first + MATCHES_AT_ONCE).map(option));
  }
  function highlight(at) {
    list.children[active]?.setAttribute("aria-selected", false);
    active = Math.max(0, Math.min(at, matches.length - 1));
    if (active === list.children.length) showMore();
    list.children[active].setAttribute("aria-selected", true);
    list.children[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }
  function search() {
    matches = matchesFor(input.value, entries);
    const among = places.size < data.busiest.total ? ` of the ${whole(places.size)} busiest` : "";
    tally.textContent = `Found ${counted(matches.length, "page")}${among}.`;
    list.replaceChildren();
    showMore();
    open(true);
    if (matches.length > 0) highlight(0);
    else input.removeAttribute("aria-activedescendant");
  }
  function press(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (move) event.preventDefault();
    if (event.key === "Escape") open(false);
    else if (move && popup.hidden) search();
    else if (popup.hidden || matches.length === 0) return;
    else if (move) highlight(active + move);
    else if (event.key === "Enter") choose(matches[active]);
  }

  const input = make("input", {
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    spellcheck: false,
    placeholder: "Type a title, or paste an address",
    "aria-label": "Find a page",
    "aria-controls": "matches",
    "aria-autocomplete": "list",
    "aria-expanded": false,
    input: search,
    click: search,
    keydown: press,
    blur: () => open(false),
  });
  return make("div.search", input, popup);
}
