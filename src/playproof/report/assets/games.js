// Games in the page: a still of each as it scrolls into view, and at most one that is being played.

const POSTER_FRAMES = 45;

let playing = null;
let posters = Promise.resolve();

const bundleOf = (key) => byId(`game-${key}`).textContent;

async function paintPoster(screen) {
  // Inert, so that the player can't take the focus.
  const stage = document.body.appendChild(element("div", { inert: true }));
  stage.style.cssText = "position: fixed; top: 0; left: -1000px; width: 640px; height: 480px";
  const player = Playproof.play(stage, bundleOf(screen.dataset.game), { seed: 1, paused: true });
  await player.ready;
  // A few frames at a time, so that a heavy game doesn't stall the page.
  while (!player.error && player.frames < POSTER_FRAMES) {
    player.step(9);
    await new Promise((resume) => setTimeout(resume));
  }
  screen.querySelector("canvas").getContext("2d").drawImage(player.screen, 0, 0);
  screen.classList.add("painted");
  player.stop();
  stage.remove();
}

const queuePoster = (screen) =>
  (posters = posters.then(() => paintPoster(screen)).then(() => new Promise(requestAnimationFrame)));

const posterWatcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    posterWatcher.unobserve(target);
    queuePoster(target);
  }
});

function watchPosters(root) {
  for (const screen of root.querySelectorAll("[data-game]")) posterWatcher.observe(screen);
}

function startGame(arcade) {
  stopGame();
  const [cabinet, stage] = [".cabinet", ".playing"].map((part) => arcade.querySelector(part));
  [cabinet.hidden, stage.hidden] = [true, false];
  playing = { arcade, cabinet, stage, player: Playproof.play(stage, bundleOf(cabinet.firstElementChild.dataset.game)) };
}

function stopGame() {
  if (!playing) return;
  playing.player.stop();
  [playing.cabinet.hidden, playing.stage.hidden] = [false, true];
  playing = null;
}

function chooseVersion(arcade, key) {
  const screen = arcade.querySelector("[data-game]");
  screen.dataset.game = key;
  queuePoster(screen);
  if (playing?.arcade === arcade) startGame(arcade);
}
