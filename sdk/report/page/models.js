// The comparison of the models, and what the default one chose.

const METRICS = {
  mrr: ["MRR", "Mean reciprocal rank: 1 if the next page came first, ½ if second, and so on."],
  hit_rate: ["Hit rate", "The share of lists that held the next page."],
  ndcg: ["NDCG", "Like MRR, but it forgives a low place more."],
};

const fixed = (figure) => figure.toFixed(3);
const withInterval = ([value, low, high]) => `${fixed(value)} (${fixed(low)} to ${fixed(high)})`;

// A floating bar for each interval, with a mark on it for the estimate.
function intervalChart(rows, metric) {
  const ranked = [...rows].sort((a, b) => b[metric][0] - a[metric][0]);
  const room = isPhone() ? 11 : 32;
  const cut = (name) => (name.length > room ? `${name.slice(0, room - 1)}…` : name);
  const labels = ranked.map((row) => `${cut(row.name)}  ${fixed(row[metric][0])}`);
  const datasets = [
    {
      type: "line",
      showLine: false,
      data: ranked.map((row) => row[metric][0]),
      pointStyle: "line",
      pointRotation: 90,
      pointRadius: 11,
      pointHoverRadius: 11,
      pointBorderWidth: 2,
      pointHoverBorderWidth: 2,
      borderColor: colour("ink"),
    },
    {
      data: ranked.map((row) => row[metric].slice(1)),
      barThickness: 14,
      borderRadius: 2,
      borderSkipped: false,
      backgroundColor: colour("soft"),
    },
  ];
  const tooltip = {
    displayColors: false,
    filter: (item) => item.datasetIndex === 0,
    callbacks: { label: (item) => withInterval(ranked[item.dataIndex][metric]) },
  };
  return {
    type: "bar",
    data: { labels, datasets },
    options: {
      indexAxis: "y",
      interaction: { mode: "index", axis: "y", intersect: false },
      plugins: { tooltip },
      scales: {
        x: { beginAtZero: true, ticks: { maxRotation: 0 } },
        y: nameAxis({ autoSkip: false, color: colour("ink"), font: { size: isPhone() ? 12 : 14 } }),
      },
    },
  };
}

function comparisonLead({ protocol, k, queries, sessions, rows }) {
  const asked = `${k} pages at each of ${counted(queries, "step")}`;
  if (protocol !== "replay") {
    return lead(
      `Each model was fitted again without the latest fifth of the sessions. It then offered ${asked} in ${whole(sessions)} of them.`,
    );
  }
  const yardstick = rows.find((row) => row.yardstick);
  return lead(
    `Each model was fitted again without the latest fifth of the views, which were then replayed in order of time. It offered ${asked}, and a live model learned from each view.`,
    ...(yardstick
      ? [" The yardstick is ", make("strong", text(yardstick.name)), ": what was read most lately."]
      : []),
  );
}

function comparisonSection(comparison) {
  const { rows } = comparison;
  let metric = "mrr";
  const meaning = make("p.note");
  const drawing = chart(
    "Each model's score, with its 95% interval",
    () => {
      meaning.textContent = `${METRICS[metric][1]} Higher is better; bars are 95% intervals.`;
      for (const button of buttons) button.setAttribute("aria-pressed", button.value === metric);
      return intervalChart(rows, metric);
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
  const figures = table(
    ["Model", ...keys.map((key) => METRICS[key][0])],
    rows.map((row) => [text(row.name), ...keys.map((key) => withInterval(row[key]))]),
  );
  return [
    comparisonLead(comparison),
    card(null, make("div.row", buttons), meaning, drawing, details("As a table", figures)),
  ];
}

const RANKERS = {
  learned: "learned how to blend its members",
  "best member": "follows its best member, as no blend did better",
  "fixed blend": "blends its members with fixed weights",
};

function blendSection({ model, ranker, queries, mrr, rows }) {
  const signed = (gain) => `${gain < 0 ? "−" : "+"}${fixed(Math.abs(gain))}`;
  const described = (name) =>
    make("div", make("strong", text(name)), make("p.note", data.recommendations.plugins?.[name]));
  const members = [...rows]
    .sort(
      (a, b) => (b.role === "blended") - (a.role === "blended") || (b.gain ?? -1) - (a.gain ?? -1),
    )
    .map((row) => [
      described(row.name),
      row.role,
      row.mrr_alone === undefined ? "–" : fixed(row.mrr_alone),
      row.gain === undefined ? "–" : signed(row.gain),
    ]);
  const trial =
    mrr > 0
      ? ` On its own ${whole(queries)} held-out queries it had an MRR of ${fixed(mrr)}.`
      : " There were too few sessions to learn a blend from.";
  return [
    lead(make("strong", text(model)), ` ${RANKERS[ranker] ?? ranker}.`, trial),
    card(null, table(["Member", "Role", "MRR alone", "Gain"], members, 1)),
    make(
      "p.note",
      rows.some(({ gain }) => gain !== undefined) &&
        "Gain is what a member adds to the others, in log-likelihood: near 0, they knew as much. ",
      rows.some(({ role }) => role === "reserve") &&
        "A reserve answers where the blended members have too little to offer.",
    ),
  ];
}
