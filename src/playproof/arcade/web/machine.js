// One run of a compiled game. The memory layout is the compiler's, and the exports are those of Host.scs.

const WIDTH = 640;
const HEIGHT = 480;
const MESSAGE_AT = 16;
const CALLS_AT = 16384;
const OUT_OF_STEPS = 3;
const CALLERS_SHOWN = 6;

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
    const [kind, length] = new Int32Array(buffer, 0, 2);
    const cause = kind ? new TextDecoder("utf-16le").decode(new Uint16Array(buffer, MESSAGE_AT, length)) : error.message;
    const ids = new Int32Array(buffer, CALLS_AT);
    const calls = Array.from(ids.subarray(0, ids.indexOf(0)), (id) => this.sites[id]).reverse();
    const lines = calls.slice(0, CALLERS_SHOWN).map(([line, name]) => `  at line ${line}, in ${name}`);
    if (calls.length > CALLERS_SHOWN) lines.push(`  and ${calls.length - CALLERS_SHOWN} more calls`);
    const loops = kind === OUT_OF_STEPS ? calls.flatMap(([, , loops]) => loops).slice(0, CALLERS_SHOWN) : [];
    if (loops.length) lines.push(`Does the loop at line ${[...new Set(loops)].join(" or ")} ever end?`);
    return [cause, ...lines].join("\n");
  }
}
