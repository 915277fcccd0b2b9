// Where visitors went after the chosen page, and what is recommended there. The choice is kept in
// the browser's history, so that Back, a reload and a shared link all work.

const answerBox = make("div.stack");
const absence = empty("The page that the link names is not in this report.");
const pagesByKey = new Map([...places.keys()].map((page) => [keyOf(page), page]));
let chosenPage;

// After a page, each hit also has how often it came next, out of `departures`.
function hitList(hits, departures) {
  const best = Math.max(...hits.map(([, score]) => score));
  const entry = ([page, score, why, times]) =>
    make(
      "li",
      pageName(page),
      best > 0 && bar(score / best),
      note(
        text(data.sentences[why]),
        times > 0 && ` · came next ${whole(times)} of ${counted(departures, "time")}`,
      ),
    );
  return hits.length > 0 ? make("ol.ranked", hits.map(entry)) : note("Nothing.");
}

function recommendedAfter(place, departures) {
  const { rows, reason, command } = data.recommendations;
  if (command) return empty(reason, command);
  if (place < rows.length) return hitList(rows[place], departures);
  return empty("The report has no room for these.", "footpath recommend DB --session PAGE");
}

function wentOn([, departures, repeats, exits, next]) {
  const views = departures + repeats + exits;
  if (views === 0) return [note("Steps are between views, and none of its events is a view.")];
  const rows = next.map(([page, count]) => [pageName(page), count]);
  const rest = departures - sum(next.map(([, count]) => count));
  if (rest > 0) rows.push([make("em", "All the rest"), rest]);
  const longest = Math.max(...rows.map(([, count]) => count));
  return [
    note(
      `Of ${counted(views, "view")}, ${whole(departures)} led to another page`,
      repeats > 0 && `, ${whole(repeats)} to the same page again,`,
      ` and ${whole(exits)} ${exits === 1 ? "was" : "were"} the last in a session.`,
      departures > 0 && departures < views && ` Shares are of the ${whole(departures)}.`,
    ),
    make(
      "ol.ranked",
      rows.map(([label, count]) => shareRow(label, count, departures, longest)),
    ),
    next.some(([page]) => page === OTHER_PAGES) && note(OTHER_PAGES_ARE),
  ];
}

function choosePage(page) {
  chosenPage = page;
  const place = places.get(page);
  const row = data.busiest.rows[place];
  const { id, title, events, link } = pages[page];
  const address = link
    ? make("a", { href: link, rel: "noreferrer" }, breakable(id))
    : breakable(id);
  answerBox.replaceChildren(
    make(
      "div",
      heading(
        make("h3.chosen", { tabindex: -1 }, "After ", title ? text(title) : address),
        counted(events, noun),
      ),
      title && make("p.note.address", address),
    ),
    make(
      "div.split.even",
      card("Where visitors went", ...wentOn(row)),
      card("Recommended, and why", recommendedAfter(place, row[1])),
    ),
  );
}

function revealChoice() {
  document.getElementById("recommendations").scrollIntoView();
  answerBox.querySelector(".chosen").focus({ preventScroll: true });
}

// The browser tells of no change when a link leads to the address that it already has.
function revealIfChosen(event) {
  if (event.currentTarget.hash === location.hash) revealChoice();
}

// An address that names no page, such as a section's, keeps the page that was chosen when it was new.
function followAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("page");
  const named = pagesByKey.get(key);
  absence.hidden = key === null || named !== undefined;
  const page = named ?? pagesByKey.get(history.state) ?? chosenPage ?? data.busiest.rows[0][0];
  if (page !== chosenPage) choosePage(page);
  history.replaceState(keyOf(page), "");
  if (key !== null) revealChoice();
}

function visitPage(page) {
  if (location.hash === addressOf(page)) revealChoice();
  else location.hash = addressOf(page);
}

function explorerSection({ model, is_trained: isTrained, reason, command }) {
  if (places.size === 0) return [empty(reason, command)];
  const offers = model && [
    ", and what the model ",
    make("strong", text(model)),
    " offers someone who has viewed it",
  ];
  return [
    lead(
      "Where visitors went after a page",
      offers,
      ". Search for a page, or pick one anywhere in this report.",
    ),
    searchBox(visitPage),
    absence,
    answerBox,
    isTrained === false &&
      note("No model is trained yet. ", make("code", "footpath train DB"), " makes these better."),
    shownOf(data.busiest, "footpath recommend DB --session PAGE"),
  ];
}
