// The totals, traffic over time, and session lengths.

const EVENTS = capitalized(`${noun}s`);

// Says where each event is that the chart does not have.
function uncharted({ events, earlier, later }, total) {
  const undated = total - sum(events) - earlier[0] - later[0];
  const parts = [
    earlier[0] > 0 && `${counted(earlier[0], noun)} long before, from ${fullDate(earlier[1])}`,
    later[0] > 0 && `${counted(later[0], noun)} long after, until ${fullDate(later[1])}`,
    undated > 0 && `${counted(undated, noun)} with no time, or one in the future`,
  ].filter(Boolean);
  return parts.length > 0 && note(`Not in the chart: ${parts.join("; ")}.`);
}

function overTime(period, total) {
  const { first, last, start, step, events, sessions } = period;
  // A point that covers only part of its time would read as a fall.
  const isCut = [first - start, start + events.length * step - 1 - last].map(
    (unseen) => unseen > step / 10,
  );
  const touchesCut = ({ p0DataIndex: at }) =>
    (isCut[0] && at === 0) || (isCut[1] && at === events.length - 2);
  const times = events.map((_, at) => start + at * step);
  const labels = times.map(step < DAY ? dateAndClock : fullDate);
  // Ticks stand on round times, so that their labels can be short. Where dates and hours mix they
  // are few enough to be shown all, since Chart.js might skip just the dates.
  const span = step * events.length;
  const fits = (size) => size >= step && span / size <= (isPhone() ? 5 : 8);
  const round = [1, 5, 10, 30, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR].find(fits) ?? DAY;
  const tick = (at) => {
    if (step >= DAY) return fullDate(times[at]);
    if (times[at] % round !== 0) return null;
    return times[at] % DAY === 0 ? shortDate(times[at]) : clock(times[at]);
  };
  const title = `${EVENTS} and sessions per ${stepName(step)}`;
  const line = (label, values, name) => ({
    label,
    data: values,
    borderColor: colour(name),
    backgroundColor: `${colour(name)}22`,
    fill: true,
    borderWidth: 2,
    segment: { borderDash: (piece) => (touchesCut(piece) ? [3, 3] : undefined) },
    pointRadius: values.length < 20 ? 3 : 0,
    cubicInterpolationMode: "monotone",
  });
  const drawing = chart(title, () => ({
    type: "line",
    data: {
      labels,
      datasets: [line(EVENTS, events, "accent"), line("Sessions", sessions, "second")],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: true, align: "end", labels: { boxWidth: 14, boxHeight: 1 } } },
      scales: {
        x: nameAxis({ callback: tick, autoSkip: round === DAY, autoSkipPadding: 24 }),
        y: countAxis(),
      },
    },
  }));
  const rows = labels.map((label, at) => [label, whole(events[at]), whole(sessions[at])]);
  const figures = table(["From (UTC)", EVENTS, "Sessions"], rows);
  const cut =
    isCut.includes(true) && events.length > 1 && note("A dashed end covers only part of its time.");
  return card(title, drawing, cut, uncharted(period, total), details("As a table", figures));
}

function sessionLengths({ lengths, median_length: median, sessions }) {
  const labels = lengths.map(([least], at) => {
    const most = lengths[at + 1]?.[0] - 1;
    if (Number.isNaN(most)) return `${least}+`;
    return most === least ? `${least}` : `${least}–${most}`;
  });
  const counts = lengths.map(([, count]) => count);
  const title = `Sessions by number of ${noun}s`;
  const drawing = chart(title, () => ({
    type: "bar",
    data: {
      labels,
      datasets: [
        { label: "Sessions", data: counts, backgroundColor: colour("accent"), borderRadius: 3 },
      ],
    },
    options: {
      scales: {
        x: nameAxis({
          autoSkip: false,
          maxRotation: innerWidth < 1100 ? 60 : 0,
          font: { size: 11 },
        }),
        y: countAxis(),
      },
    },
  }));
  const rows = labels.map((label, at) => [
    label,
    whole(counts[at]),
    percent(counts[at] / sessions),
  ]);
  return card(
    null,
    heading(make("h3", title), `median ${whole(median)}`),
    drawing,
    details("As a table", table([EVENTS, "Sessions", "Share"], rows)),
  );
}

function trafficSection(traffic) {
  const totals = {
    [EVENTS]: traffic.events,
    Sessions: traffic.sessions,
    Visitors: traffic.users,
    Pages: traffic.pages,
  };
  const tiles = Object.entries(totals).map(([name, count]) =>
    make("div.card", make("dt", name), make("dd", count === 0 ? "–" : whole(count))),
  );
  const period = traffic.over_time;
  if (period) {
    const dates = new Set([fullDate(period.first), fullDate(period.last)]);
    document.getElementById("period").textContent = `${[...dates].join(" to ")} · times in UTC`;
  }
  const timeline = period
    ? overTime(period, traffic.events)
    : empty("These events have no times to chart.");
  return [
    make("dl.tiles", tiles),
    traffic.silent_users > 0 &&
      note(`The visitors include ${counted(traffic.silent_users, "user")} with no events.`),
    traffic.anonymous_sessions > 0 &&
      note(
        `The visitors leave out ${counted(traffic.anonymous_sessions, "session")} without a user id.`,
      ),
    make("div.split", timeline, sessionLengths(traffic)),
  ];
}
