// Keyboard, mouse and touch, turned into the input of one frame after another.

const BROWSER_KEYS = { " ": "Space", ArrowLeft: "Left", ArrowRight: "Right", ArrowUp: "Up", ArrowDown: "Down" };
const MOUSE_BUTTONS = { MouseLeft: 1, MouseRight: 2 };
const KEY_LABELS = { Left: "\u2190", Right: "\u2192", Up: "\u2191", Down: "\u2193", Escape: "Esc" };
const MOST_WAITING = 64;

// The letter on the key cap if the game knows it, and otherwise the key's place, which serves other alphabets.
function gameKey(event) {
  const names = [BROWSER_KEYS[event.key], event.key, event.key.toUpperCase(), event.code.replace(/^(Key|Digit)/, "")];
  return names.find((name) => KEYS.includes(name));
}

class Controls {
  #waiting = [];
  #held = new Map(); // from what is held (a key's place, a mouse button, a screen button) to the game's key
  #shown = "";

  constructor(root, canvas, keypad) {
    this.keypad = keypad;
    root.addEventListener("keydown", (event) => {
      const key = gameKey(event);
      if (!key || event.ctrlKey || event.metaKey || event.altKey || event.target !== root) return;
      event.preventDefault();
      this.#hold(event.code, key);
    });
    root.addEventListener("keyup", (event) => this.#release(event.code));
    root.addEventListener("blur", () => [...this.#held.keys()].forEach((source) => this.#release(source)));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
      canvas.addEventListener(type, (event) => event.isPrimary && this.#point(event, root, canvas));
    }
  }

  // A key changes at most once a frame, so a tap between two frames is still seen, and where it was made.
  feed(machine) {
    const changed = new Set();
    while (this.#waiting.length) {
      const { key, isDown, x, y } = this.#waiting[0];
      if (key ? changed.has(key) : Object.keys(MOUSE_BUTTONS).some((button) => changed.has(button))) break;
      if (key) machine.setKey(key, isDown);
      else machine.setMouse(x, y);
      changed.add(key);
      this.#waiting.shift();
    }
  }

  // A touch screen gets a button for each key that the game has asked about.
  offer(asked) {
    const keys = asked.filter((key) => !(key in MOUSE_BUTTONS));
    if (keys.join() === this.#shown) return;
    this.#shown = keys.join();
    const buttons = new Map([...this.keypad.children].map((button) => [button.ariaLabel, button]));
    for (const key of keys.filter((key) => !buttons.has(key))) this.keypad.append(this.#button(key));
  }

  #button(key) {
    const button = document.createElement("button");
    Object.assign(button, { textContent: KEY_LABELS[key] ?? key, ariaLabel: key, tabIndex: -1 });
    button.style.order = key in KEY_LABELS && key !== "Escape" ? KEYS.indexOf(key) - KEYS.length : KEYS.indexOf(key);
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("contextmenu", (event) => event.preventDefault());
    button.addEventListener("pointerdown", () => this.#hold(button, key));
    for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
      button.addEventListener(type, () => this.#release(button));
    }
    return button;
  }

  #point(event, root, canvas) {
    if (event.type === "pointerdown") {
      root.focus({ preventScroll: true });
      canvas.setPointerCapture(event.pointerId);
    }
    if (event.type !== "pointercancel") {
      const box = canvas.getBoundingClientRect();
      if (!this.#waiting.at(-1)?.key) this.#waiting.pop();
      this.#waiting.push({
        x: ((event.clientX - box.left) * WIDTH) / box.width,
        y: ((event.clientY - box.top) * HEIGHT) / box.height,
      });
    }
    for (const [key, bit] of Object.entries(MOUSE_BUTTONS)) {
      if (event.buttons & bit && event.type !== "pointercancel") this.#hold(key, key);
      else this.#release(key);
    }
  }

  #hold(source, key) {
    if (this.#held.has(source) || this.#waiting.length > MOST_WAITING) return;
    this.#held.set(source, key);
    this.#waiting.push({ key, isDown: true });
  }

  #release(source) {
    const key = this.#held.get(source);
    this.#held.delete(source);
    if (key && ![...this.#held.values()].includes(key)) this.#waiting.push({ key, isDown: false });
  }

  forget() {
    this.#waiting = [];
    this.#held.clear();
  }
}
