// The view of two setups side by side. Its words and figures come from overview.py.

let comparisonData;

function showComparison(scope) {
  comparisonData ??= JSON.parse(byId("pairs").textContent);
  const { setups, pairs } = comparisonData.scopes[scope];
  byId("pair").hidden = !pairs.length;
  byId("no-pair").hidden = pairs.length > 0;
  if (!pairs.length) return;

  const pairOf = (a, b) =>
    pairs.find(({ first, second }) => (first === a && second === b) || (first === b && second === a));
  const keyOf = (name) => comparisonData.colours.indexOf(name);
  const brief = tellingParts(comparisonData.colours);
  const labelOf = (name) => `${letterOf(keyOf(name))} · ${brief[keyOf(name)]}`;
  const offer = (select, choices) => {
    const wanted = select.value;
    select.replaceChildren(
      ...choices.map(({ name }) => new Option(labelOf(name), name, false, name === wanted)),
    );
    return choices[select.selectedIndex];
  };
  const left = offer(
    byId("left"),
    setups.filter(({ name }) => pairs.some((pair) => pair.first === name || pair.second === name)),
  );
  const right = offer(
    byId("right"),
    setups.filter(({ name }) => pairOf(left.name, name)),
  );
  const pair = pairOf(left.name, right.name);

  const state = pair.settled ? "Settled" : "Not settled";
  Object.assign(byId("pair-state"), {
    textContent: state,
    className: `state ${pair.settled ? "settled" : "not-settled"}`,
  });
  byId("pair-text").textContent = pair.text;

  const { value, low, high } = pair.gap;
  const gap = pair.first === left.name ? { value, range: [low, high] } : { value: -value, range: [-high, -low] };
  const rows = [
    {
      label: `${letterOf(keyOf(left.name))} minus ${letterOf(keyOf(right.name))}`,
      colour: keyOf(left.name),
      keyless: true,
      dots: [],
      figure: UNITS.points(gap.value),
      ...gap,
    },
  ];
  drawChart(byId("gap").firstElementChild, { kind: "dots", unit: "points", min: -1, rows });

  const fill = (id, title, lines) => {
    const keys = [left, right].map(({ name }) =>
      element("span", { className: `key c${keyOf(name) % 10}`, title: name }, letterOf(keyOf(name))),
    );
    const row = (cells, tag) => element("tr", {}, ...cells.map((cell, index) => element(index ? tag : "th", {}, cell)));
    byId(id).replaceChildren(
      element("thead", {}, row([title, ...keys], "th")),
      element("tbody", {}, ...lines.map((line) => row(line, "td"))),
    );
    byId(id).parentElement.hidden = !lines.length;
  };
  const theirs = new Map(right.tasks);
  const shared = left.tasks.filter(([task]) => theirs.has(task));
  fill(
    "pair-tasks",
    "Score by task",
    shared.map(([task, mean]) => [task, mean, theirs.get(task)]),
  );
  fill(
    "pair-figures",
    "Means of a trial",
    left.figures.map(([name, figure], index) => [name, figure, right.figures[index][1]]),
  );
  fill(
    "pair-tests",
    "Tests that differ most",
    differingTests(new Set(shared.map(([task]) => task)), keyOf(left.name), keyOf(right.name)),
  );
}

function differingTests(tasks, left, right) {
  const share = ([passed, total]) => passed / total;
  return comparisonData.tests
    .filter(([task, , counts]) => tasks.has(task) && counts[left] && counts[right])
    .map(([task, test, counts]) => ({
      task,
      test,
      both: [counts[left], counts[right]],
      gap: Math.abs(share(counts[left]) - share(counts[right])),
    }))
    .filter(({ gap }) => gap > 0)
    .sort((a, b) => b.gap - a.gap)
    .slice(0, 6)
    .map(({ task, test, both }) => [
      tasks.size > 1 ? `${task} · ${test}` : test,
      ...both.map((counts) => counts.join(" of ")),
    ]);
}
