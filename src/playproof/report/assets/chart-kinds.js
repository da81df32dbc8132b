// A Chart.js configuration for each kind of chart that charts.py describes.

const ROW = 52;
const BAR_ROW = 42;
const PART_COLOURS = [0, 2, 1, 3, 4, 7, 5, 8, 6, 9];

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
        if (!row.range)
          return roundedBox(
            context,
            faded(colourOf(row), 0.45),
            area.left - 1,
            middle - 3,
            x.getPixelForValue(row.value) - area.left + 1,
            6,
            3,
          );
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
  const x = axis(theme, unit, {
    min,
    max: 1,
    grid: { display: false, drawTicks: false },
    ticks: { stepSize: (1 - min) / 4, align: "inner" },
  });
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
    backgroundColor: named
      ? faded(theme.colour(PART_COLOURS[index % 10]), index < 10 ? 1 : 0.45)
      : rows.map((row) => theme.colour(row.colour)),
    barThickness: 8,
    borderRadius: 3,
    borderSkipped: false,
  }));
  const tracks = {
    id: "tracks",
    beforeDatasetsDraw({ ctx: context, chartArea: area, scales }) {
      rows.forEach((_, index) =>
        roundedBox(context, faded(theme.line, 0.55), area.left, scales.y.getPixelForValue(index) - 4, area.width, 8, 3),
      );
    },
  };
  const longest =
    unit === "percent" ? 1 : Math.max(...rows.map(({ parts }) => parts.reduce((sum, part) => sum + part))) || 1;
  return {
    type: "bar",
    height: rows.length * BAR_ROW + (named ? legendHeight(series, width, theme) : 0),
    data: { datasets },
    plugins: [tracks, rowLabels(rows, theme, 17)],
    options: {
      indexAxis: "y",
      layout: { padding: 0 },
      scales: {
        x: { type: "linear", display: false, stacked: true, min: 0, max: longest },
        y: { ...rowAxis(rows), stacked: true },
      },
      plugins: { legend: { ...legend(theme, named), onClick: null } },
    },
    tip: ({ dataset, raw }) => `${dataset.label}: ${UNITS[unit](raw.x)}`,
  };
}

function scatterChart({ series, unit, axis: name }, theme, width) {
  const labels = series.map(({ label }) => label);
  const entries = fitted(ruler(theme), labels, width - 75).map((text, at) => `${letterOf(series[at].colour)} · ${text}`);
  const datasets = series.map(({ label, colour, dots }, index) => ({
    name: label,
    label: entries[index],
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
  if (unit === "seconds")
    x.ticks.stepSize = timeStep(Math.max(...series.flatMap(({ dots }) => dots.map((dot) => dot.x))));
  x.ticks.padding = 14;
  return {
    type: "scatter",
    height: 280 + legendHeight(entries, width, theme),
    data: { datasets },
    plugins: [means],
    options: {
      scales: { x, y: scoreAxis(theme) },
      layout: { padding: { top: 6, right: 4 } },
      plugins: { legend: legend(theme, true) },
    },
    tip: ({ dataset, raw }) => [dataset.name, `${raw.label}: ${UNITS.percent(raw.y)}, ${UNITS[unit](raw.x)}`],
  };
}

const timeStep = (longest) =>
  longest > 10 ? [5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200].find((step) => longest / step <= 5) : undefined;

function historyChart({ dots, rounds }, theme) {
  const tones = { good: theme.good, bad: theme.bad, plain: theme.quiet };
  const marks = {
    data: dots,
    backgroundColor: dots.map((dot) => tones[dot.tone]),
    borderColor: theme.card,
    pointRadius: 5.5,
    pointHoverRadius: 7.5,
    clip: false,
  };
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
  const x = axis(theme, "count", {
    min: 1,
    max: Math.max(rounds, 2),
    title: axisTitle(theme, "Round"),
    grid: { display: false },
    ticks: { precision: 0, maxTicksLimit: 10, padding: 0 },
  });
  return {
    type: "scatter",
    height: 230,
    data: { datasets: [marks, line] },
    options: { scales: { x, y: scoreAxis(theme) } },
    tip: ({ raw }) => `${raw.label}: ${UNITS.percent(raw.y)}`,
  };
}

const KINDS = { dots: dotChart, bars: barChart, scatter: scatterChart, history: historyChart };
