// The pages' names. A name is shown whole, on as many lines as it needs.

// The number of all the pages that the report may not name.
const OTHER_PAGES = 0;
const OTHER_PAGES_ARE =
  "Other pages are not named: they are hidden, deleted, missing or not yet published, or may be private, as when few visitors have opened them.";

const pages = data.pages.map(([id, title, events, link]) => ({ id, title, events, link }));
// The pages that can be chosen, with their places among the busiest.
const places = new Map((data.busiest.rows ?? []).map(([page], place) => [page, place]));

const labelOf = (page) =>
  page === OTHER_PAGES ? "Other pages" : pages[page].title || pages[page].id;

function repeatsAmong(words) {
  const met = new Set();
  return new Set(words.filter((word) => met.has(word) || !met.add(word)));
}

const sharedTitles = repeatsAmong(pages.map(({ title }) => title));
// Very long ids are cut short.
const sharedIds = repeatsAmong(pages.map(({ id }) => id));

// What stands for a page in the report's own address, and still does in the next report.
const keyOf = (page) => pages[page].id + (sharedIds.has(pages[page].id) ? page : "");
const addressOf = (page) => `#${new URLSearchParams({ page: keyOf(page) })}`;

// A line may break after a slash.
function breakable(words) {
  const element = text(words);
  element.replaceChildren(...words.split(/(?<=.\/)/).flatMap((part) => [part, make("wbr")]));
  return element;
}

function nameParts(page, withId) {
  const { id, title } = pages[page];
  if (page === OTHER_PAGES) return [make("em", labelOf(page))];
  const needsId = title && title !== id && (withId || sharedTitles.has(title));
  return [breakable(labelOf(page)), needsId && make("small", " ", breakable(id))];
}

// It leads to what comes after the page, if the report holds that.
const pageName = (page) =>
  places.has(page)
    ? make("a.name", { href: addressOf(page), click: revealIfChosen }, nameParts(page))
    : make("span.name", nameParts(page));

const pageList = (list) =>
  make(
    "ul.names",
    list.map((page) => make("li", pageName(page))),
  );
