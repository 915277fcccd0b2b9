// The map of the busiest steps, each drawn once. The style sheet places the stops, and the trails
// are then drawn between them.

const SVG = "http://www.w3.org/2000/svg";

// Trees of stops. A page's steps all leave from one stop, which is as near to a root as can be.
function treesOf(steps, columns) {
  const undrawn = new Set(steps);
  const from = (page) => [...undrawn].filter((step) => step[0] === page);
  const times = (chosen) => sum(chosen.map(([, , count]) => count));
  const surplus = (page) => times(from(page)) - times([...undrawn].filter(([, to]) => to === page));
  const trees = [];
  while (undrawn.size > 0) {
    const [page] = [...undrawn].map(([first]) => first).sort((a, b) => surplus(b) - surplus(a));
    const stops = [{ page, column: 1 }];
    for (const stop of stops) {
      // Those who leave other pages need not have come by the same one.
      const goesOn = stop.column === 1 || (stop.column < columns && stop.page !== OTHER_PAGES);
      stop.branches = (goesOn ? from(stop.page) : []).map((step) => {
        undrawn.delete(step);
        return { page: step[1], count: step[2], column: stop.column + 1 };
      });
      stops.push(...stop.branches);
    }
    trees.push(stops);
  }
  return trees;
}

function drawStop(stop, isRepeat) {
  const count = stop.count && make("span.figure", ` ${whole(stop.count)}`);
  stop.box = make("div.stop", pageName(stop.page), count);
  stop.box.classList.toggle("repeat", isRepeat(stop));
  const branches = stop.branches.map((branch) => drawStop(branch, isRepeat));
  return make("li", stop.box, branches.length > 0 && make("ul", branches));
}

// A curve to a stop in the next column or, on a narrow screen, an elbow to one below.
function trail(from, to, weight, origin) {
  const [a, b] = [from, to].map(({ box }) => box.getBoundingClientRect());
  const point = (x, y) => `${x - origin.left},${y - origin.top}`;
  const [startY, endY] = [a, b].map(({ top, height }) => top + height / 2);
  const isBeside = b.left > a.right;
  const middle = isBeside ? (a.right + b.left) / 2 : (a.left + b.left) / 2;
  const way = isBeside
    ? `M${point(a.right, startY)}C${point(middle, startY)} ${point(middle, endY)}`
    : `M${point(middle, a.bottom)}L${point(middle, endY)}`;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `${way} ${point(b.left, endY)}`);
  path.setAttribute("stroke-width", 1.5 + (isBeside ? 16 : 6) * weight);
  return path;
}

function pathMap(steps) {
  const longest = Math.max(...steps.flatMap(([a, b]) => [labelOf(a).length, labelOf(b).length]));
  const trees = treesOf(steps, longest > 24 ? 3 : longest > 12 ? 4 : 5);
  const stops = trees.flat();
  const leadOn = new Set(steps.map(([page]) => page));
  const isRepeat = ({ page, branches }) =>
    branches.length === 0 && leadOn.has(page) && page !== OTHER_PAGES;
  const trails = document.createElementNS(SVG, "svg");
  trails.setAttribute("aria-hidden", true);
  const roots = trees.map(([root]) => drawStop(root, isRepeat));
  const map = make("div.map", trails, make("ul", roots));
  map.style.setProperty("--columns", Math.max(...stops.map(({ column }) => column)));
  new ResizeObserver(() => {
    const origin = map.getBoundingClientRect();
    const trailsFrom = (stop) =>
      stop.branches.map((next) => trail(stop, next, next.count / steps[0][2], origin));
    trails.replaceChildren(...stops.flatMap(trailsFrom));
  }).observe(map);
  return [map, stops.some(isRepeat) && note("A dashed page goes on elsewhere on the map.")];
}

function pathsSection({ steps, among_others: amongOthers, rows }) {
  const unmapped =
    amongOthers > 0 &&
    `${counted(amongOthers, "step")} led from one of the other pages to another, off the map. `;
  if (rows.length === 0) {
    return [
      empty(
        unmapped
          ? unmapped + OTHER_PAGES_ARE
          : "Steps are between views, and these events, such as orders, are not views.",
      ),
    ];
  }
  const mapped = sum(rows.map(([, , count]) => count));
  const scope =
    mapped === steps
      ? "The map has every step."
      : `The map has the ${rows.length} busiest, which make ${percent(mapped / steps)} of all ${whole(steps)} steps.`;
  const figures = rows.map(([from, to, count]) => [pageName(from), pageName(to), whole(count)]);
  return [
    lead(
      `A step leads straight from one page to the next. ${scope} Each figure counts one step, wherever its visitors were before.`,
    ),
    card(
      null,
      ...pathMap(rows),
      (unmapped || rows.some(([from, to]) => [from, to].includes(OTHER_PAGES))) &&
        note(unmapped, OTHER_PAGES_ARE),
      details("As a table", table(["From", "To", "Times"], figures, 2)),
    ),
  ];
}
