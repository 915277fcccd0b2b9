// Chart.js in the page's colours. Each chart has a label, and its figures are also there as text.

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const drawings = [];

// `configure` is called once the box is in the page, and again whenever the colours change.
function chart(label, configure, height) {
  const canvas = make("canvas", { role: "img", "aria-label": label });
  const box = make("div.chart", canvas);
  if (height) box.style.height = `${height}px`;
  box.draw = () => {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure());
  };
  drawings.push(box.draw);
  return box;
}

function drawCharts() {
  Object.assign(Chart.defaults, {
    animation: false,
    maintainAspectRatio: false,
    locale: "en",
    color: colour("faint"),
    borderColor: colour("rule"),
  });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.display = false;
  for (const draw of drawings) draw();
}

const countAxis = () => ({
  beginAtZero: true,
  grid: { drawBorder: false },
  ticks: { precision: 0, maxTicksLimit: 6 },
});
const nameAxis = (ticks) => ({ grid: { display: false }, ticks: { maxRotation: 0, ...ticks } });

// A floating bar for each interval, with a mark on it for the estimate. A row is [name, estimate,
// low, high].
function intervalChart(rows, format) {
  const room = isPhone() ? 11 : 32;
  const cut = (name) => (name.length > room ? `${name.slice(0, room - 1)}…` : name);
  const labels = rows.map(([name, estimate]) => `${cut(name)}  ${format(estimate)}`);
  const datasets = [
    {
      type: "line",
      showLine: false,
      data: rows.map(([, estimate]) => estimate),
      pointStyle: "line",
      pointRotation: 90,
      pointRadius: 11,
      pointHoverRadius: 11,
      pointBorderWidth: 2,
      pointHoverBorderWidth: 2,
      borderColor: colour("ink"),
    },
    {
      data: rows.map((row) => row.slice(2)),
      barThickness: 14,
      borderRadius: 2,
      borderSkipped: false,
      backgroundColor: colour("soft"),
    },
  ];
  const tooltip = {
    displayColors: false,
    filter: (item) => item.datasetIndex === 0,
    callbacks: { label: (item) => rows[item.dataIndex].slice(2).map(format).join(" to ") },
  };
  return {
    type: "bar",
    data: { labels, datasets },
    options: {
      indexAxis: "y",
      interaction: { mode: "index", axis: "y", intersect: false },
      plugins: { tooltip },
      scales: {
        x: {
          beginAtZero: true,
          grid: { color: ({ tick }) => colour(tick?.value === 0 ? "faint" : "rule") },
          ticks: { maxRotation: 0, callback: (value) => format(value) },
        },
        y: nameAxis({ autoSkip: false, color: colour("ink"), font: { size: isPhone() ? 12 : 14 } }),
      },
    },
  };
}
