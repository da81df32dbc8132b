// Draws the charts that charts.py describes. Every label is painted on the canvas, so a saved picture is complete.

const ROW = 52;
const BAR_ROW = 42;
const PART_COLOURS = [0, 2, 1, 3, 4, 7, 5, 8, 6, 9];

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

// For ticks and tooltips. The figures beside the rows come ready-made.
const UNITS = {
  percent: (share) => (share >= 1 ? "100%" : `${+(Math.min(share, 0.999) * 100).toFixed(1)}%`),
  points: (share) => `${share > 0 ? "+" : share < 0 ? "−" : ""}${+Math.abs(share * 100).toFixed(1)}`,
  count: (value) => COMPACT.format(value).replace("K", "k"),
  seconds(value) {
    const [size, name] = value >= 7200 ? [3600, "h"] : value >= 60 ? [60, "min"] : [1, "s"];
    return `${+(value / size).toPrecision(value < 10 ? 2 : 3)} ${name}`;
  },
};

const drawn = new Map();

// A canvas needs the colours as they are now, which light-dark() only gives through a computed style.
function readTheme() {
  const probe = document.body.appendChild(document.createElement("i"));
  const read = (name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const theme = Object.fromEntries(["card", "line", "text", "quiet", "accent", "good", "bad"].map((n) => [n, read(n)]));
  const palette = Array.from({ length: 10 }, (_, index) => read(`c${index}`));
  probe.remove();
  const family = getComputedStyle(document.body).fontFamily;
  return { ...theme, family, colour: (index) => palette[index % palette.length], font: (weight, size) => `${weight} ${size}px ${family}` };
}

const faded = (colour, alpha) => Chart.helpers.color(colour).alpha(alpha).rgbString();
const letterOf = (index) => String.fromCharCode(65 + (index % 26)) + (Math.floor(index / 26) || "");

function shortened(context, text, width) {
  // Names of one model's setups differ at their ends, so the middle goes.
  let [head, tail] = [Math.ceil(text.length / 2), Math.floor(text.length / 2)];
  let shown = text;
  while (tail > 1 && context.measureText(shown).width > width) {
    head > tail ? head-- : tail--;
    shown = `${text.slice(0, head)}…${text.slice(-tail)}`;
  }
  return shown;
}

function roundedBox(context, colour, ...box) {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(...box);
  context.fill();
}

function paintKey(context, theme, colour, left, middle) {
  roundedBox(context, theme.colour(colour), left, middle - 9, 18, 17, 5);
  Object.assign(context, { font: theme.font(700, 10.5), fillStyle: theme.card, textAlign: "center", textBaseline: "middle" });
  context.fillText(letterOf(colour), left + 9, middle);
}

// Names stand above their rows rather than beside them, which leaves room for long ones on a phone.
function rowLabels(rows, theme, rise) {
  return {
    id: "rowLabels",
    afterDraw({ ctx: context, chartArea: area, scales }) {
      context.save();
      context.textBaseline = "middle";
      rows.forEach((row, index) => {
        const y = scales.y.getPixelForValue(index) - rise;
        let [left, right] = [area.left, area.right];
        context.textAlign = "right";
        for (const [text, weight, colour] of [[row.figure, 650, theme.text], [row.aside, 400, theme.quiet]]) {
          if (!text) continue;
          Object.assign(context, { font: theme.font(weight, 13), fillStyle: colour });
          context.fillText(text, right, y);
          right -= context.measureText(text).width + 10;
        }
        if (!row.keyless) {
          paintKey(context, theme, row.colour, left, y);
          left += 25;
        }
        Object.assign(context, { font: theme.font(500, 13), fillStyle: theme.text, textAlign: "left" });
        context.fillText(shortened(context, row.label, right - left), left, y);
      });
      context.restore();
    },
  };
}

function axis(theme, unit, more = {}) {
  const ticks = { color: theme.quiet, callback: (value) => UNITS[unit](value), maxRotation: 0, maxTicksLimit: 6, ...more.ticks };
  return { type: "linear", border: { display: false }, grid: { color: theme.line, drawTicks: false }, ...more, ticks: { padding: 8, ...ticks } };
}

const scoreAxis = (theme) => axis(theme, "percent", { min: 0, max: 1, ticks: { stepSize: 0.25, padding: 12 } });
const axisTitle = (theme, text) => ({ display: true, text, color: theme.quiet, padding: 0 });
const rowAxis = (rows) => ({ type: "linear", display: false, reverse: true, offset: false, min: -0.7, max: rows.length - 0.7 });

function legend(theme, display) {
  const labels = { color: theme.text, usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 12 };
  return { display, position: "bottom", align: "start", maxHeight: Infinity, labels };
}

const ruler = (theme) => Object.assign(document.createElement("canvas").getContext("2d"), { font: theme.font(400, 12) });

// Chart.js takes the legend's room from the plot, so the canvas is made that much taller.
function legendHeight(labels, width, theme) {
  const context = ruler(theme);
  let [lines, used] = [0, Infinity];
  for (const label of labels) {
    const size = context.measureText(label).width + 25;
    [lines, used] = used + size > width - 12 ? [lines + 1, size] : [lines, used + size];
  }
  return lines * 24 + 10;
}

// Trials with the same score would hide each other, so they spread inwards from it and, when many, stack.
function spread(dots, row, width) {
  const equal = Map.groupBy(dots, (dot) => Math.round(dot.x * 100));
  return [...equal.values()].flatMap((group) => {
    const lines = group.length > 2 ? Math.min(3, Math.ceil(group.length / 3) + 1) : group.length;
    const columns = Math.ceil(group.length / lines);
    const step = Math.min(7 / width, 0.035 / columns);
    return group.map((dot, index) => ({
      ...dot,
      value: dot.x,
      x: dot.x + (Math.floor(index / lines) - (columns - 1) * dot.x) * step,
      y: row + ((index % lines) - (lines - 1) / 2) * 0.125,
    }));
  });
}

function dotChart({ rows, unit, min = 0 }, theme, width) {
  const colourOf = (row) => theme.colour(row.colour);
  const bands = {
    id: "bands",
    beforeDatasetsDraw({ ctx: context, chartArea: area, scales: { x, y } }) {
      rows.forEach((row, index) => {
        const middle = y.getPixelForValue(index);
        roundedBox(context, theme.line, area.left, middle - 1, area.width, 2, 1);
        for (const tick of x.ticks) context.fillRect(x.getPixelForValue(tick.value) - 1, middle - 4, 2, 8);
        if (min < 0) roundedBox(context, theme.quiet, x.getPixelForValue(0) - 0.5, middle - 14, 1, 28, 0);
        if (!row.range) return roundedBox(context, faded(colourOf(row), 0.45), area.left - 1, middle - 3, x.getPixelForValue(row.value) - area.left + 1, 6, 3);
        const [low, high] = row.range.map((value) => x.getPixelForValue(value));
        roundedBox(context, faded(colourOf(row), 0.2), low, middle - 8, high - low, 16, 5);
        roundedBox(context, colourOf(row), x.getPixelForValue(row.value) - 1.5, middle - 11, 3, 22, 1.5);
      });
    },
  };
  const datasets = rows.map((row, index) => ({
    label: row.label,
    data: spread(row.dots, index, width),
    backgroundColor: colourOf(row),
    borderColor: theme.card,
    pointRadius: row.dots.length === 1 ? 6.5 : row.dots.length > 30 ? 3 : 4.2,
    pointHoverRadius: 7,
    clip: false,
  }));
  const x = axis(theme, unit, { min, max: 1, grid: { display: false, drawTicks: false }, ticks: { stepSize: (1 - min) / 4, align: "inner" } });
  return {
    type: "scatter",
    height: rows.length * (rows.some((row) => row.range) ? ROW : BAR_ROW) + 34,
    data: { datasets },
    plugins: [bands, rowLabels(rows, theme, rows.some((row) => row.range) ? 22 : 18)],
    options: { scales: { x, y: rowAxis(rows) }, layout: { padding: { left: 7, right: 7 }, autoPadding: false } },
    tip: ({ raw }) => `${raw.label}: ${UNITS[unit](raw.value)}`,
  };
}

function barChart({ rows, series, unit, named }, theme, width) {
  const datasets = series.map((label, index) => ({
    label,
    data: rows.map(({ parts }, y) => ({ x: parts[index] || null, y })),
    backgroundColor: named ? faded(theme.colour(PART_COLOURS[index % 10]), index < 10 ? 1 : 0.45) : rows.map((row) => theme.colour(row.colour)),
    barThickness: 8,
    borderRadius: 3,
    borderSkipped: false,
  }));
  const tracks = {
    id: "tracks",
    beforeDatasetsDraw({ ctx: context, chartArea: area, scales }) {
      rows.forEach((_, index) => roundedBox(context, faded(theme.line, 0.55), area.left, scales.y.getPixelForValue(index) - 4, area.width, 8, 3));
    },
  };
  const longest = unit === "percent" ? 1 : Math.max(...rows.map(({ parts }) => parts.reduce((sum, part) => sum + part))) || 1;
  return {
    type: "bar",
    height: rows.length * BAR_ROW + (named ? legendHeight(series, width, theme) : 0),
    data: { datasets },
    plugins: [tracks, rowLabels(rows, theme, 17)],
    options: {
      indexAxis: "y",
      layout: { padding: 0 },
      scales: { x: { type: "linear", display: false, stacked: true, min: 0, max: longest }, y: { ...rowAxis(rows), stacked: true } },
      plugins: { legend: { ...legend(theme, named), onClick: null } },
    },
    tip: ({ dataset, raw }) => `${dataset.label}: ${UNITS[unit](raw.x)}`,
  };
}

function scatterChart({ series, unit, axis: name }, theme, width) {
  const datasets = series.map(({ label, colour, dots }) => ({
    name: label,
    label: shortened(ruler(theme), `${letterOf(colour)} · ${label}`, width - 50),
    data: dots,
    backgroundColor: theme.colour(colour),
    pointBackgroundColor: dots.map(() => faded(theme.colour(colour), 0.55)),
    borderWidth: 0,
    pointRadius: dots.length > 30 ? 2.5 : 3.5,
    pointHitRadius: 5,
    pointHoverRadius: 6,
    clip: false,
  }));
  const means = {
    id: "means",
    afterDatasetsDraw(chart) {
      const { ctx: context, scales } = chart;
      context.save();
      [...series.entries()].reverse().forEach(([index, { colour, mean }]) => {
        const [x, y] = [scales.x.getPixelForValue(mean[0]), scales.y.getPixelForValue(mean[1])];
        if (!chart.isDatasetVisible(index)) return;
        roundedBox(context, theme.card, x - 10.5, y - 10, 21, 20, 6);
        paintKey(context, theme, colour, x - 9, y + 0.5);
      });
      context.restore();
    },
  };
  const x = axis(theme, unit, { min: 0, title: axisTitle(theme, name) });
  if (unit === "seconds") x.ticks.stepSize = timeStep(Math.max(...series.flatMap(({ dots }) => dots.map((dot) => dot.x))));
  x.ticks.padding = 14;
  return {
    type: "scatter",
    height: 280 + legendHeight(datasets.map(({ label }) => label), width, theme),
    data: { datasets },
    plugins: [means],
    options: { scales: { x, y: scoreAxis(theme) }, layout: { padding: { top: 6, right: 4 } }, plugins: { legend: legend(theme, true) } },
    tip: ({ dataset, raw }) => [dataset.name, `${raw.label}: ${UNITS.percent(raw.y)}, ${UNITS[unit](raw.x)}`],
  };
}

const timeStep = (longest) => (longest > 10 ? [5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200].find((step) => longest / step <= 5) : undefined);

function historyChart({ dots, rounds }, theme) {
  const tones = { good: theme.good, bad: theme.bad, plain: theme.quiet };
  const marks = { data: dots, backgroundColor: dots.map((dot) => tones[dot.tone]), borderColor: theme.card, pointRadius: 5.5, pointHoverRadius: 7.5, clip: false };
  const line = {
    data: [...dots, { ...dots.at(-1), x: rounds }],
    showLine: true,
    stepped: "before",
    fill: "origin",
    borderColor: theme.accent,
    borderWidth: 2,
    backgroundColor: faded(theme.accent, 0.1),
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
    clip: false,
  };
  const x = axis(theme, "count", { min: 1, max: Math.max(rounds, 2), title: axisTitle(theme, "Round"), grid: { display: false }, ticks: { precision: 0, maxTicksLimit: 10, padding: 0 } });
  return {
    type: "scatter",
    height: 230,
    data: { datasets: [marks, line] },
    options: { scales: { x, y: scoreAxis(theme) } },
    tip: ({ raw }) => `${raw.label}: ${UNITS.percent(raw.y)}`,
  };
}

const KINDS = { dots: dotChart, bars: barChart, scatter: scatterChart, history: historyChart };

function paint(canvas, spec, width, more) {
  const theme = readTheme();
  const { height, tip, options, ...config } = KINDS[spec.kind](spec, theme, width);
  const target = (hits, chart) => hits.length && chart.data.datasets[hits[0].datasetIndex].data[hits[0].index].href;
  Chart.defaults.font.family = theme.family;
  if (more.responsive) canvas.parentElement.style.height = `${height}px`;
  else Object.assign(canvas, { width, height });
  return new Chart(canvas, {
    ...config,
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: 8, right: 8 } },
      onClick: (_, hits, chart) => target(hits, chart) && location.assign(target(hits, chart)),
      onHover: (_, hits, chart) => (canvas.style.cursor = target(hits, chart) ? "pointer" : ""),
      ...options,
      ...more,
      plugins: {
        legend: { display: false },
        tooltip: { displayColors: false, padding: 9, filter: (_, index) => index === 0, callbacks: { title: () => "", label: tip } },
        ...options.plugins,
      },
    },
  });
}

function drawChart(figure, spec = JSON.parse(figure.querySelector("script").textContent)) {
  drawn.get(figure)?.chart.destroy();
  const plot = figure.querySelector(".plot");
  drawn.set(figure, { spec, chart: paint(plot.firstElementChild, spec, plot.clientWidth, { responsive: true }) });
}

// Charts are drawn when their view first shows, and forgotten when it leaves the page or the theme changes.
function drawVisibleCharts({ afresh = false } = {}) {
  for (const [figure, { chart }] of drawn) {
    if (figure.isConnected && !afresh) continue;
    chart.destroy();
    drawn.delete(figure);
  }
  for (const figure of document.querySelectorAll("figure.chart:has(script)")) {
    if (figure.offsetParent && !drawn.has(figure)) drawChart(figure);
  }
}

// The picture has the same size from a phone as from a desktop, with its title and on the page's background.
function saveChart(figure) {
  const [width, margin, scale] = [800, 28, 2];
  const theme = readTheme();
  const [title, note] = ["h3", "p"].map((tag) => figure.querySelector(tag).textContent);
  const chart = paint(document.createElement("canvas"), drawn.get(figure).spec, width, { responsive: false, devicePixelRatio: scale });
  const picture = document.createElement("canvas");
  Object.assign(picture, { width: (width + 2 * margin) * scale, height: (chart.height + 2 * margin + 56) * scale });
  const context = picture.getContext("2d");
  roundedBox(context, theme.card, 0, 0, picture.width, picture.height, 0);
  context.scale(scale, scale);
  context.drawImage(chart.canvas, margin, margin + 56, width, chart.height);
  chart.destroy();
  Object.assign(context, { font: theme.font(650, 18), fillStyle: theme.text });
  context.fillText(shortened(context, title, width - 100), margin, margin + 16);
  Object.assign(context, { font: theme.font(400, 13), fillStyle: theme.quiet });
  context.fillText(note, margin, margin + 38);
  context.textAlign = "right";
  context.fillText("Playproof", width + margin, margin + 16);
  const name = title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  Object.assign(document.createElement("a"), { href: picture.toDataURL("image/png"), download: `${name}.png` }).click();
}
