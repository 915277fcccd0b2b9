// The site's interest classes, and the two layers of each user who was asked for.

const termList = (terms, withShares) =>
  make(
    "ul.row",
    terms.map(([term, share]) =>
      make("li.term", text(term), withShares && make("small", ` ${percent(share)}`)),
    ),
  );

function interestsSection({ model, total, rows }) {
  const classCard = ({ name, share, terms, pages: examples }) =>
    card(
      null,
      heading(make("h3", text(name)), percent(share)),
      bar(share / rows[0].share),
      termList(terms),
      pageList(examples),
    );
  const which =
    rows.length < total ? `The leading ${rows.length} of ${whole(total)} classes` : "The classes";
  return [
    lead(
      `${which} of related terms that `,
      make("strong", text(model)),
      " finds in the busiest pages, by their share of the reading.",
    ),
    ...someCards(rows, classCard),
  ];
}

function userView({ user, events, classes, recent, hits }) {
  const layer = ({ name, share, terms }) =>
    make(
      "li.layer",
      make(
        "div",
        heading(make("strong", text(name)), percent(share)),
        bar(share / classes[0].share),
      ),
      termList(terms, true),
    );
  const layers =
    classes.length > 0 ? make("ol.ranked", classes.map(layer)) : note("No interests are known.");
  return make(
    "div.stack",
    heading(make("h3.chosen", "User ", text(user)), counted(events, "event")),
    make(
      "div.split",
      card("Classes, and the terms within them", layers),
      make(
        "div.stack",
        recent.length > 0 && card("Read lately", pageList(recent)),
        card("Recommended", hitList(hits)),
      ),
    ),
  );
}

function usersSection({ rows }) {
  if (rows.length > 0) return rows.map(userView);
  return [
    empty(
      "This report names no one. To see a user's classes and terms, ask for them:",
      "footpath report DB -o FILE --user ID",
    ),
  ];
}
