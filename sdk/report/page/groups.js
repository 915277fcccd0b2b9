// Index pages, and visitor segments.

const PAGES_IN_VIEW = 5;

function indexCard({ number, title, size, pages: members }) {
  const inView = size > PAGES_IN_VIEW + 1 ? PAGES_IN_VIEW : size;
  const rest = members.slice(inView);
  const unlisted = size > members.length && note(`and ${whole(size - members.length)} more`);
  return card(
    null,
    make("div", make("h3", breakable(title)), note(`Group ${number} · ${counted(size, "page")}`)),
    pageList(members.slice(0, inView)),
    rest.length > 0 && details(`${whole(size - inView)} more`, pageList(rest), unlisted),
  );
}

function indexPagesSection(section) {
  return [
    lead(
      make("strong", text(section.model)),
      ` found ${counted(section.total, "group")} of pages that are read in the same sessions. Each could be a page of links; `,
      make("code", "--index-pages FOLDER"),
      " writes them.",
    ),
    ...someCards(section.rows, indexCard),
    shownOf(section, "footpath clusters DB --model MODEL"),
  ];
}

function traitRow([page, inside, outside]) {
  const shares =
    inside !== undefined && note(`${percent(inside)} of them, ${percent(outside)} of the others`);
  return make("li", pageName(page), shares);
}

function segmentName(name, [[, share] = []]) {
  const kind = share === undefined ? "Typical: " : share >= 0.5 ? "Visitors of " : "Leaning to ";
  return make("h3", kind, breakable(name));
}

function segmentsSection(section) {
  const { model, total, visitors, is_sampled: isSampled, rows } = section;
  const largest = [...rows].sort((a, b) => b.size - a.size);
  const segmentCard = ({ number, name, size, pages: traits }) =>
    card(
      null,
      make(
        "div",
        segmentName(name, traits),
        note(`Segment ${number} · ${counted(size, "visitor")} · ${percent(size / visitors || 0)}`),
      ),
      bar(size / largest[0].size),
      make("ul.names", traits.map(traitRow)),
    );
  return [
    lead(
      make("strong", text(model)),
      ` put the ${counted(visitors, "visitor")} who read enough into ${counted(total, "segment")}. Each is shown with the pages that set it apart from the others.`,
      isSampled &&
        " A session without a user id counts as a visitor here, and the shares are estimates.",
    ),
    ...someCards(largest, segmentCard),
    shownOf(section, "footpath clusters DB --model MODEL"),
  ];
}
