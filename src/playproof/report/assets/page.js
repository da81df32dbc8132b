// Moves between the views. The address is `#view`, `#trials/FINDING`, `#trial-ID` or `#trial-ID/ANCHOR`.

const home = document.body.dataset.home;
const trialView = document.querySelector('[data-view="trial"]');
const title = document.title;

let scope = 0;
let view = null;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function openTrial(packed) {
  if (trialView.dataset.packed === packed.id) return;
  const html = await unpack(packed);
  stopGame();
  trialView.innerHTML = html;
  trialView.dataset.packed = packed.id;
  for (const link of all("a[data-home]", trialView)) link.href = home + link.getAttribute("href");
  watchPosters(trialView);
}

async function route() {
  const address = location.hash;
  const [name, detail] = address.slice(1).split("/");
  const packed = home ? document.querySelector('[id^="packed-"]') : byId(`packed-${name}`);
  if (packed) await openTrial(packed);
  if (address !== location.hash) return;

  const next = packed ? packed.id : all("[data-tab]").some((tab) => tab.dataset.tab === name) ? name : "overview";
  const moved = view !== null && view !== next;
  view = next;
  if (!packed) stopGame();
  for (const section of all("[data-view]")) section.hidden = section.dataset.view !== (packed ? "trial" : view);
  for (const tab of all("[data-tab]")) markCurrent(tab, tab.dataset.tab === (packed ? "trials" : view));
  if (byId("scopes")) byId("scopes").hidden = Boolean(packed) || view === "setups";
  document.title = packed && !home ? `${trialView.querySelector("h1 .name").textContent} · ${title}` : title;
  const cameBack = moved && history.state;
  if (view === "trials" && detail && !cameBack) [byId("by-finding").value, byId("by-setup").value] = [detail, ""];

  const anchor = packed && detail ? all("[id]", trialView).find(({ id }) => id === detail) : null;
  if (packed) showPhase(anchor?.closest(".phase") ?? trialView.querySelector(".phase:not([hidden])"));
  refresh();
  if (anchor?.matches("details")) anchor.open = true;
  if (anchor) anchor.scrollIntoView();
  else if (moved) scrollTo(0, history.state?.scrolled ?? 0);
}

function markCurrent(link, current) {
  link.ariaCurrent = current ? "page" : null;
}

function showPhase(shown) {
  if (shown?.hidden) stopGame();
  for (const phase of all(".phase", trialView)) phase.hidden = phase !== shown;
  for (const tab of all(".phase-tabs a", trialView)) markCurrent(tab, tab.dataset.phase === shown.dataset.phase);
}

function refresh(options) {
  for (const part of all("[data-scope]")) part.hidden = +part.dataset.scope !== scope;
  for (const part of all("[data-task]")) part.hidden = scope > 0 && +part.dataset.task !== scope;
  drawVisibleCharts(options);
  if (view === "compare") showComparison(scope);
  if (view === "trials") filterTrials();
}

function filterTrials() {
  const [setup, finding] = ["by-setup", "by-finding"].map((id) => byId(id).value);
  const rows = all(".trial-list > a");
  for (const row of rows) {
    const { dataset: about } = row;
    row.hidden = Boolean(
      (scope && +about.of !== scope) ||
      (setup && about.setup !== setup) ||
      (finding && !about.findings.split(" ").includes(finding)),
    );
  }
  byId("trial-count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function press(button) {
  for (const other of button.parentElement.children) other.ariaPressed = other === button;
}

function switchTheme() {
  const root = document.documentElement;
  const dark = (root.dataset.theme ?? (prefersDark.matches ? "dark" : "light")) === "dark";
  root.dataset.theme = dark ? "light" : "dark";
  refresh({ afresh: true });
}

const CLICKS = {
  "#theme": switchTheme,
  "#scopes button"(button) {
    press(button);
    scope = +button.value;
    refresh();
  },
  ".arcade .scopes button"(button) {
    press(button);
    chooseVersion(button.closest(".arcade"), button.value);
  },
  ".cabinet": (cabinet) => startGame(cabinet.closest(".arcade")),
  ".save": (button) => saveChart(button.closest("figure")),
  ".test img": (image) => image.classList.toggle("zoomed"),
  "[data-unfold]"(button) {
    const open = button.ariaExpanded !== "true";
    Object.assign(button, { ariaExpanded: open, textContent: `${open ? "Close" : "Open"} every round` });
    for (const round of all(".round", button.closest(".phase"))) round.open = open;
  },
  'a[href^="#"]'(link) {
    history.replaceState({ scrolled: scrollY }, "");
    if (link.hash === location.hash) route();
  },
};

document.addEventListener("click", ({ target }) => {
  const selector = Object.keys(CLICKS).find((candidate) => target.closest(candidate));
  if (selector) CLICKS[selector](target.closest(selector));
});
document.addEventListener("change", () => refresh());
document.addEventListener("toggle", ({ target }) => target.open && all("[data-code]", target).forEach(setCode), true);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => refresh({ afresh: true }));
addEventListener("hashchange", route);
watchPosters(document);
route();
