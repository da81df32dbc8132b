// Shows a game in an element and runs it at 60 steps a second.

const STEP_MS = 1000 / 60;
// A slow display catches up; after a longer gap, such as a hidden tab, the game just goes on.
const LONGEST_GAP_MS = 250;
// A game too heavy for the machine slows down rather than blocking the page.
const LONGEST_WORK_MS = 50;
const LARGEST_ZOOM = 6;

const PLAYER_HTML = `
<style>
  .root { display: flex; flex-direction: column; width: 100%; height: 100%; outline: none; position: relative; }
  .stage { flex: 1 1 auto; aspect-ratio: 4 / 3; width: 100%; min-height: 0; position: relative; overflow: hidden; }
  canvas { position: absolute; background: #000; touch-action: none; }
  .keypad { display: none; flex-wrap: wrap; justify-content: center; gap: 8px; padding: 8px; }
  @media (pointer: coarse) { .keypad:not(:empty) { display: flex; } }
  button { min-width: 56px; height: 48px; padding: 0 14px; border: 0; border-radius: 10px; background: #333a48;
    color: #fff; font: 600 17px system-ui, sans-serif; touch-action: none; user-select: none; -webkit-user-select: none; }
  button:active { background: #59657d; }
  .error { position: absolute; inset: auto 0 0; max-height: 70%; overflow: auto; padding: 16px;
    background: #2a0f12ee; border-top: 3px solid #ff6b6b; color: #ffe3e3; }
  pre { margin: 0 0 12px; font: 14px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
</style>
<div class="root" tabindex="0" role="application" aria-label="Game">
  <div class="stage"><canvas></canvas></div>
  <div class="keypad"></div>
  <div class="error" role="alert" hidden><pre></pre><button>Start again</button></div>
</div>`;

class Player {
  frames = 0;
  error = null;
  #machine = null;
  #request = 0;
  #stopped = false;

  constructor(element, bundle, { seed = null, paused = false }) {
    this.host = element.appendChild(document.createElement("div"));
    this.host.style.cssText = "width: 100%; height: 100%";
    const shadow = this.host.attachShadow({ mode: "open" });
    shadow.innerHTML = PLAYER_HTML;
    this.find = (selector) => shadow.querySelector(selector);
    this.canvas = this.find("canvas");
    this.screen = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
    this.controls = new Controls(this.find(".root"), this.canvas, this.find(".keypad"));
    this.resizing = new ResizeObserver(() => this.#fit());
    this.resizing.observe(this.find(".stage"));

    const module = compileBundle(bundle);
    const start = () =>
      module
        .then((compiled) => WebAssembly.instantiate(compiled))
        .then((instance) => this.#start(new Machine(instance, bundle.sites), seed, paused))
        .catch((error) => this.#fail(`This browser can't run the game, which needs WebAssembly SIMD and tail calls.\n${error}`));
    this.find(".error button").addEventListener("click", start);
    this.ready = start();
  }

  // Runs frames at once and shows the last. For a paused player, this makes a run repeatable.
  step(frames = 1) {
    this.#advance(frames, Infinity);
  }

  stop() {
    this.#stopped = true;
    this.#machine = null;
    cancelAnimationFrame(this.#request);
    this.resizing.disconnect();
    this.host.remove();
  }

  #start(machine, seed, paused) {
    if (this.#stopped) return;
    Object.assign(this, { frames: 0, error: null });
    this.#machine = machine;
    this.controls.forget();
    this.find(".error").hidden = true;
    this.find(".root").focus({ preventScroll: true });
    this.#guard(() => machine.start(seed ?? Math.floor(Math.random() * 2 ** 31)));
    cancelAnimationFrame(this.#request);
    if (!paused) this.#request = requestAnimationFrame((now) => this.#tick(now, now, 1.5 * STEP_MS));
  }

  // `owed` starts half a step from a boundary, so that jitter on a 60 Hz display never gives 0 steps and then 2.
  #tick(now, before, owed) {
    owed += Math.min(now - before, LONGEST_GAP_MS);
    this.#advance(Math.floor(owed / STEP_MS), performance.now() + LONGEST_WORK_MS);
    if (this.#machine) this.#request = requestAnimationFrame((next) => this.#tick(next, now, owed % STEP_MS));
  }

  #advance(frames, deadline) {
    const machine = this.#machine;
    if (!machine || frames < 1) return;
    this.#guard(() => {
      do {
        this.controls.feed(machine);
        machine.step();
        this.frames++;
      } while (--frames > 0 && performance.now() < deadline);
    });
    this.#guard(() => {
      this.screen.getContext("2d").putImageData(machine.paint(), 0, 0);
      this.controls.offer(machine.askedKeys());
    });
    this.#show();
  }

  #guard(work) {
    try {
      work();
    } catch (error) {
      if (this.#machine) this.#fail(`The game stopped: ${this.#machine.explain(error)}`);
    }
  }

  #fail(message) {
    this.#machine = null;
    this.error = message;
    this.find("pre").textContent = message;
    this.find(".error").hidden = false;
  }

  // The picture is enlarged by a whole factor without smoothing, and the browser only shrinks that a little. So
  // every pixel is as large as its neighbours and keeps hard edges, at any size.
  #fit() {
    const stage = this.find(".stage");
    const ratio = devicePixelRatio;
    const scale = Math.min(stage.clientWidth / WIDTH, stage.clientHeight / HEIGHT) * ratio;
    const zoom = Math.min(Math.max(Math.ceil(scale - 0.01), 1), LARGEST_ZOOM);
    const [width, height] = [WIDTH, HEIGHT].map((side) => Math.round(side * scale) / ratio);
    const margin = (spare) => `${Math.round((spare * ratio) / 2) / ratio}px`;
    Object.assign(this.canvas, { width: WIDTH * zoom, height: HEIGHT * zoom });
    Object.assign(this.canvas.style, {
      width: `${width}px`,
      height: `${height}px`,
      left: margin(stage.clientWidth - width),
      top: margin(stage.clientHeight - height),
    });
    this.#show();
  }

  #show() {
    const context = this.canvas.getContext("2d", { alpha: false });
    context.imageSmoothingEnabled = false;
    context.drawImage(this.screen, 0, 0, this.canvas.width, this.canvas.height);
  }
}

function play(element, bundle, options = {}) {
  return new Player(element, typeof bundle === "string" ? JSON.parse(bundle) : bundle, options);
}
