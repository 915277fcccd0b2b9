// The comparison of the models, and what the default one chose.

const METRICS = {
  mrr: ["MRR", "Mean reciprocal rank: 1 if the right page came first, ½ if second, and so on."],
  hit_rate: ["Hit rate", "The share of lists that held the right page."],
  ndcg: ["NDCG", "Like MRR, but it forgives a low place more."],
};

const fixed = (figure) => figure.toFixed(3);
const withInterval = ([value, low, high]) => `${fixed(value)} (${fixed(low)} to ${fixed(high)})`;
const modelName = ({ name }) => make("strong", text(name));
const isClearlyAbove = (a, b) => a.mrr[1] > b.mrr[2];

function comparisonLead({ protocol, k, queries, sessions }) {
  const lists = `${counted(queries, "list")} of ${k}`;
  const ways = {
    replay: `Each model was fitted again without the latest fifth of the views, which were then replayed in order of time. Before a view, it was asked what that visitor would open: ${lists} in all.`,
    cart: `These events are mostly orders. So each model was fitted again without the latest fifth of them, and asked for the rest of an order from a few of its items: ${lists} in all.`,
    next: `These events cannot be replayed by time. So each model was fitted again without the last fifth of the sessions, and asked for each next page in ${whole(sessions)} of those: ${lists} in all.`,
  };
  return lead(ways[protocol]);
}

function againstRule(model, rule, isJustNamed) {
  const [better, worse] = [isClearlyAbove(model, rule), isClearlyAbove(rule, model)];
  const [hits, ruleHits] = [model, rule].map((row) => percent(row.hit_rate[0]));
  const outcome = better ? "beats" : worse ? "does worse than" : "cannot be told from";
  return [
    isJustNamed ? "It" : modelName(model),
    ` ${outcome} the simple rule `,
    modelName(rule),
    `: its MRR is ${fixed(model.mrr[0])}, against ${fixed(rule.mrr[0])}. `,
    hits !== ruleHits && `Its lists held the right page ${hits} of the time, against ${ruleHits}. `,
  ];
}

// By MRR, which counts a page's place in the list. Models whose intervals overlap are too close.
function verdictOn({ rows, in_use: inUseName }) {
  const ranked = [...rows].sort((a, b) => b.mrr[0] - a.mrr[0]);
  const [best, second] = ranked;
  if (best.mrr[0] === 0) return make("p.verdict", "No model foretold anything in these events.");
  const inUse = rows.find(({ name }) => name === inUseName);
  const rule = rows.find((row) => row.yardstick) ?? rows.find(({ name }) => name === "popular");
  const judged = [inUse, ...ranked].find((row) => row && row !== rule);
  const isClear = !second || isClearlyAbove(best, second);
  const leader = isClear
    ? [modelName(best), " predicts best. "]
    : [modelName(best), " leads, but ", modelName(second), " is too close to call. "];
  const advice = inUse &&
    isClearlyAbove(best, inUse) && [
      "This report recommends with ",
      modelName(inUse),
      ", so consider ",
      modelName(best),
      " instead.",
    ];
  return make(
    "p.verdict",
    leader,
    rule && judged && againstRule(judged, rule, isClear && judged === best),
    advice,
  );
}

function comparisonSection(comparison) {
  const { rows } = comparison;
  let metric = "mrr";
  const meaning = note();
  const drawing = chart(
    "Each model's score, with its 95% interval",
    () => {
      meaning.textContent = `${METRICS[metric][1]} Higher is better; bars are 95% intervals.`;
      for (const button of buttons) button.setAttribute("aria-pressed", button.value === metric);
      const scores = rows.map((row) => [row.name, ...row[metric]]).sort((a, b) => b[1] - a[1]);
      return intervalChart(scores, fixed);
    },
    40 + 34 * rows.length,
  );
  function choose(event) {
    metric = event.target.value;
    drawing.draw();
  }
  const keys = Object.keys(METRICS);
  const buttons = keys.map((key) =>
    make("button.pill", { value: key, click: choose }, METRICS[key][0]),
  );
  const figures = wideTable(
    ["Model", ...keys.map((key) => METRICS[key][0])],
    rows.map((row) => [text(row.name), ...keys.map((key) => withInterval(row[key]))]),
  );
  const yardstick = rows.find((row) => row.yardstick);
  return [
    comparisonLead(comparison),
    card(
      null,
      verdictOn(comparison),
      make("div.row", buttons),
      meaning,
      drawing,
      yardstick && note(modelName(yardstick), " offers everyone what has been busiest lately."),
      details("As a table", figures),
    ),
  ];
}

const RANKERS = {
  learned: "learned how to blend its members",
  kept: "was updated, and blends its members as it learned before",
  "best member": "follows its best member, as no blend did better",
  "fixed blend": "blends its members with fixed weights",
};

function blendSection({ model, ranker, rows }) {
  const members = [...rows]
    .sort(
      (a, b) => (b.role === "blended") - (a.role === "blended") || (b.gain ?? -1) - (a.gain ?? -1),
    )
    .map((row) => [
      make("div", modelName(row), note(row.description)),
      row.role,
      row.alone === undefined ? "–" : percent(row.alone),
      row.gain === undefined ? "–" : signed(row.gain, 3),
    ]);
  return [
    lead(make("strong", text(model)), ` ${RANKERS[ranker] ?? ranker}.`),
    card(
      null,
      wideTable(["Member", "Role", "Alone", "Gain"], members),
      note(
        rows.some(({ alone }) => alone !== undefined) &&
          "Alone is a member's own score as a share of the blend's, in the trial that training ran. ",
        rows.some(({ gain }) => gain !== undefined) &&
          "Gain is what it adds to the others: near 0, they knew as much. ",
        rows.some(({ role }) => role === "reserve") &&
          "A reserve answers where the blended members have too little to offer.",
      ),
    ),
  ];
}
