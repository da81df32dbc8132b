// Draws the charts that are in view, and saves one as a picture.

const drawn = new Map();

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
        tooltip: {
          displayColors: false,
          padding: 9,
          filter: (_, index) => index === 0,
          callbacks: { title: () => "", label: tip },
        },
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
  const chart = paint(document.createElement("canvas"), drawn.get(figure).spec, width, {
    responsive: false,
    devicePixelRatio: scale,
  });
  const picture = element("canvas", { width: (width + 2 * margin) * scale, height: (chart.height + 2 * margin + 56) * scale });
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
  const name = title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  element("a", { href: picture.toDataURL("image/png"), download: `${name}.png` }).click();
}
