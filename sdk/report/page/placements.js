// Clicks on each placement over time, and the experiments. Counts are [what, impressions, clicks,
// conversions].

const MOST_DAYS_CHARTED = 120;

const rate = (part) => `${(100 * part).toFixed(2)}%`;
const COUNT_NAMES = ["Impressions", "Clicks", "Click-through", "Conversions"];
const countCells = ([, impressions, clicks, conversions]) => [
  whole(impressions),
  whole(clicks),
  rate(clicks / impressions || 0),
  whole(conversions),
];

// Counts for each day from the first to the last or, if those are too many, for equal runs of days.
function evenPeriods(days) {
  const start = minuteOf(days[0][0]);
  const span = minuteOf(days.at(-1)[0]) - start + DAY;
  const step =
    span > MOST_DAYS_CHARTED * DAY ? WEEK * Math.ceil(span / MOST_DAYS_CHARTED / WEEK) : DAY;
  const periods = Array.from({ length: Math.ceil(span / step) }, (_, at) => [
    start + at * step,
    0,
    0,
    0,
  ]);
  for (const [date, ...counts] of days) {
    const period = periods[Math.floor((minuteOf(date) - start) / step)];
    for (const [at, count] of counts.entries()) period[at + 1] += count;
  }
  return [periods, step];
}

function placementCard({ total, days, positions }) {
  const [name, impressions, clicks, conversions] = total;
  const [periods, step] = evenPeriods(days);
  const title = `Click-through by ${stepName(step)}`;
  const drawing = chart(title, () => ({
    type: "line",
    data: {
      labels: periods.map(([start]) => fullDate(start)),
      datasets: [
        {
          data: periods.map(([, shown, clicked]) => (shown > 0 ? clicked / shown : null)),
          borderColor: colour("accent"),
          backgroundColor: colour("accent"),
          borderWidth: 2,
          pointRadius: periods.length < 20 ? 4 : 2,
        },
      ],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { tooltip: { displayColors: false, callbacks: { label: ({ raw }) => rate(raw) } } },
      scales: {
        x: { ...nameAxis({ autoSkipPadding: 24 }), offset: true },
        y: {
          ...countAxis(),
          ticks: {
            maxTicksLimit: 6,
            format: { style: "percent", maximumFractionDigits: 2, minimumFractionDigits: 0 },
          },
        },
      },
    },
  }));
  const byTime = periods
    .filter(([, shown]) => shown > 0)
    .map((counts) => [fullDate(counts[0]), ...countCells(counts)]);
  const byPosition = positions.map((counts) => [whole(counts[0]), ...countCells(counts)]);
  const earlier = impressions - sum(days.map(([, shown]) => shown));
  return card(
    null,
    heading(make("h3", text(name)), `${rate(clicks / impressions)} click-through`),
    make(
      "p",
      `${counted(impressions, "impression")}, ${counted(clicks, "click")} and ${counted(conversions, "conversion")}.`,
    ),
    note(title, earlier > 0 && `, less ${counted(earlier, "earlier impression")}`, ":"),
    drawing,
    details("As a table", wideTable(["From (UTC)", ...COUNT_NAMES], byTime)),
    details("The first positions", wideTable(["Position", ...COUNT_NAMES], byPosition)),
  );
}

function placementsSection(section) {
  if (section.total === 0) {
    return [
      empty(
        "Nothing is measured yet. Say in each query where its answer is shown:",
        "footpath recommend DB --user ID --placement NAME",
      ),
    ];
  }
  return [
    lead(
      "An impression is one list that was shown. Click-through is clicks per impression, so it can pass 100%.",
    ),
    ...section.rows.map(placementCard),
    shownOf(section, "footpath results DB"),
  ];
}

function experimentCard({ name, placement, goal, started, stopped, verdict, arms }) {
  const [control] = arms;
  const points = (part) => signed(100 * part, 2);
  const compared = arms
    .filter((arm) => arm !== control && arm.interval)
    .map((arm) => [arm.counts[0], arm.rate - control.rate, ...arm.interval]);
  const rows = arms.map((arm) => [
    text(arm.counts[0]),
    whole(arm.users),
    whole(arm.counts[1]),
    whole(arm.counts[goal === "clicks" ? 2 : 3]),
    rate(arm.rate),
    arm === control ? "control" : (arm.interval?.map(points).join(" to ") ?? "too early"),
  ]);
  const columns = ["Arm", "Users", "Impressions", capitalized(goal), "Rate", "Against the control"];
  const dates = [started, stopped].filter(Boolean).map((date) => fullDate(minuteOf(date)));
  const drawing =
    compared.length > 0 &&
    chart(
      "Each arm's rate less the control's, with its interval",
      () => intervalChart(compared, points),
      50 + 34 * compared.length,
    );
  return card(
    null,
    make(
      "div",
      make("h3", text(name)),
      note(
        "At ",
        text(placement),
        stopped ? `, ${[...new Set(dates)].join(" to ")}` : `, running since ${dates[0]}`,
      ),
    ),
    make("p.verdict", verdict),
    drawing && note("The rate less the control's, in percentage points, with its interval:"),
    drawing,
    wideTable(columns, rows),
    details(
      "What the figures mean",
      note(
        `The rate is the mean over an arm's users of their own ${goal} per impression. The interval is for that rate less the control's, in percentage points. If it lies wholly above or below 0, the arm differs. It holds with 95% confidence however often you look.`,
      ),
    ),
  );
}

function experimentsSection(section) {
  if (section.total === 0) {
    return [
      empty(
        "No experiment has been run. To try two kinds of list against each other:",
        "footpath experiment DB NAME --placement NAME --arm A=QUERY --arm B=QUERY",
      ),
    ];
  }
  return [
    ...section.rows.map(experimentCard),
    shownOf(section, "footpath results DB --experiment NAME"),
  ];
}
