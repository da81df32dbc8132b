// One run of a compiled game. The exports are those of Host.scs, and page.py supplies the constants it shares.

const CALLS_SHOWN = 6;
const CAUSES = { stack: "stack overflow; does a recursion never end?", memory: "out of memory" };

async function compileBundle(bundle) {
  const packed = Uint8Array.from(atob(bundle.wasm), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

class Machine {
  constructor(instance, sites) {
    this.exports = instance.exports;
    this.sites = sites;
  }

  start(seed) {
    this.exports["Host.Prepare"](seed, 0);
    this.exports.init();
    this.exports["Host.Start"]();
  }

  step() {
    this.exports["Host.Step"]();
  }

  setKey(key, isDown) {
    this.exports["Host.SetKey"](KEYS.indexOf(key), isDown ? 1 : 0);
  }

  setMouse(x, y) {
    this.exports["Host.SetMouse"](x, y);
  }

  askedKeys() {
    const mask = this.exports["Host.AskedKeys"]();
    return KEYS.filter((_, code) => (mask >> BigInt(code)) & 1n);
  }

  paint() {
    const address = this.exports["Host.Paint"]();
    return new ImageData(new Uint8ClampedArray(this.exports.memory.buffer, address, 4 * WIDTH * HEIGHT), WIDTH);
  }

  // The cause of a trap, then the line and the calling functions.
  explain(error) {
    const buffer = this.exports.memory.buffer;
    const [number, length] = new Int32Array(buffer, KIND_ADDRESS, 2);
    const kind = FAILURE_KINDS[number];
    const message = new TextDecoder("utf-16le").decode(new Uint16Array(buffer, MESSAGE_ADDRESS, length));
    const ids = new Int32Array(buffer, STACK_ADDRESS);
    const calls = Array.from(ids.subarray(0, ids.indexOf(0)), (id) => this.sites[id]).reverse();
    const places = [...new Set(calls.map(([line, name]) => `line ${line} in ${name}`))].slice(0, CALLS_SHOWN);
    const loop = kind === "steps" && calls.map(([, , line]) => line).find(Boolean);
    const cause = (message || CAUSES[kind] || error.message) + (loop ? ` in the loop at line ${loop}` : "");
    return [cause, ...places.map((place, depth) => `  ${depth ? "called from" : "at"} ${place}`)].join("\n");
  }
}
