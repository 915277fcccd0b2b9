// The busiest pages, and those that are rising.

// The rows that make the list add up to all events.
function restOfEvents(
  { rows, total, unnamed, events, searches, without_interest: setAside },
  listed,
) {
  const other = pages[OTHER_PAGES].events;
  const inList = sum(rows.slice(0, listed).map(([page]) => pages[page].events));
  const parts = [
    [
      counted(total - listed, "more page"),
      events - inList - other - searches - setAside,
      total - listed,
    ],
    [unnamed > 0 ? `Other pages (${whole(unnamed)})` : "Other pages", other, unnamed],
    ["Searches", searches],
    ["Impressions, dislikes and returns", setAside],
  ];
  return parts
    .filter(([, count, pageCount]) => count > 0 || pageCount > 0)
    .map(([label, count]) =>
      make("li", heading(make("em", label), `${whole(count)} · ${percent(count / events || 0)}`)),
    );
}

function busiestCard(section) {
  const { rows, events, unnamed } = section;
  const entry = ([page]) =>
    shareRow(pageName(page), pages[page].events, events || 1, pages[rows[0][0]].events || 1);
  const [list, rest] = [make("ol.ranked"), make("ul.ranked")];
  const more = moreButton(list, rows, entry, 10, (listed) =>
    rest.replaceChildren(...restOfEvents(section, listed)),
  );
  const hasOthers = unnamed > 0 || pages[OTHER_PAGES].events > 0;
  return card(`Most ${noun}s`, list, rest, hasOthers && note(OTHER_PAGES_ARE), more);
}

function risingCard({ window: length, last, rows, has_times: hasTimes }) {
  if (!length) {
    const lack = hasTimes ? "events over two hours or more" : "events with times";
    return card("Rising now", note(`This needs ${lack}.`));
  }
  if (rows.length === 0) {
    return card("Rising now", note("No page is clearly growing faster than the whole site."));
  }
  const span = stepName(length);
  const most = Math.max(...rows.map(([, now]) => now));
  const entry = ([page, now, before]) =>
    make("li", heading(pageName(page), `${whole(now)}, up from ${whole(before)}`), bar(now / most));
  return card(
    "Rising now",
    note(`Visitors in the ${span} to ${dateAndClock(last)}, against the ${span} before.`),
    make("ol.ranked", rows.map(entry)),
  );
}

const busiestSection = (section) => [
  make("div.split", busiestCard(section), risingCard(data.rising)),
];
