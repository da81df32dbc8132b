// What the charts share. Every label is painted on the canvas, so a saved picture is complete.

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
  return {
    ...theme,
    family,
    colour: (index) => palette[index % palette.length],
    font: (weight, size) => `${weight} ${size}px ${family}`,
  };
}

const faded = (colour, alpha) => Chart.helpers.color(colour).alpha(alpha).rgbString();
const letterOf = (index) => String.fromCharCode(65 + (index % 26)) + (Math.floor(index / 26) || "");

// Without the words that all of them have, such as the model's name.
function tellingParts(names) {
  const worded = names.map((name) => name.split(" "));
  const shared = worded[0].filter((word) => worded.every((words) => words.includes(word)));
  return worded.map((words, index) => words.filter((word) => !shared.includes(word)).join(" ") || names[index]);
}

function fitted(context, names, width) {
  if (names.every((name) => context.measureText(name).width <= width)) return names;
  return tellingParts(names).map((name) => shortened(context, name, width));
}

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
  Object.assign(context, {
    font: theme.font(700, 10.5),
    fillStyle: theme.card,
    textAlign: "center",
    textBaseline: "middle",
  });
  context.fillText(letterOf(colour), left + 9, middle);
}

// Names stand above their rows rather than beside them, which leaves room for long ones on a phone.
function rowLabels(rows, theme, rise) {
  return {
    id: "rowLabels",
    afterDraw({ ctx: context, chartArea: area, scales }) {
      context.save();
      context.textBaseline = "middle";
      const middle = (index) => scales.y.getPixelForValue(index) - rise;
      const indent = (row) => (row.keyless ? 0 : 25);
      const rooms = rows.map((row, index) => {
        let right = area.right;
        context.textAlign = "right";
        for (const [text, weight, colour] of [
          [row.figure, 650, theme.text],
          [row.aside, 400, theme.quiet],
        ]) {
          if (!text) continue;
          Object.assign(context, { font: theme.font(weight, 13), fillStyle: colour });
          context.fillText(text, right, middle(index));
          right -= context.measureText(text).width + 10;
        }
        if (!row.keyless) paintKey(context, theme, row.colour, area.left, middle(index));
        return right - area.left - indent(row);
      });
      Object.assign(context, { font: theme.font(500, 13), fillStyle: theme.text, textAlign: "left" });
      const labels = rows.map((row) => row.label);
      fitted(context, labels, Math.min(...rooms)).forEach((label, index) =>
        context.fillText(label, area.left + indent(rows[index]), middle(index)),
      );
      context.restore();
    },
  };
}

function axis(theme, unit, more = {}) {
  const ticks = {
    color: theme.quiet,
    callback: (value) => UNITS[unit](value),
    maxRotation: 0,
    maxTicksLimit: 6,
    ...more.ticks,
  };
  return {
    type: "linear",
    border: { display: false },
    grid: { color: theme.line, drawTicks: false },
    ...more,
    ticks: { padding: 8, ...ticks },
  };
}

const scoreAxis = (theme) => axis(theme, "percent", { min: 0, max: 1, ticks: { stepSize: 0.25, padding: 12 } });
const axisTitle = (theme, text) => ({ display: true, text, color: theme.quiet, padding: 0 });
const rowAxis = (rows) => ({
  type: "linear",
  display: false,
  reverse: true,
  offset: false,
  min: -0.7,
  max: rows.length - 0.7,
});

function legend(theme, display) {
  const labels = { color: theme.text, usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 12 };
  return { display, position: "bottom", align: "start", maxHeight: Infinity, labels };
}

const ruler = (theme) =>
  Object.assign(document.createElement("canvas").getContext("2d"), { font: theme.font(400, 12) });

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
