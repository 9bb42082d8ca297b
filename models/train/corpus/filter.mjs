// Tells written code from generated code and from copies.

const LARGEST_FILE = 200_000;
const LONGEST_MEAN_LINE = 120;
const GENERATED = /@generated|auto-?generated|automatically generated|generated (by|from|file)|do not (edit|modify)/i;

const BANDS = 16;
const ROWS = 4;
const SIMILAR = 0.7;

/** @param {string} text */
export function isGenerated(text) {
  const meanLine = text.length / text.split("\n").length;
  return text.length > LARGEST_FILE || meanLine > LONGEST_MEAN_LINE || GENERATED.test(text.slice(0, 600));
}

/** Finds files whose token 3-grams have a Jaccard similarity over SIMILAR, estimated by MinHash. */
export class NearDuplicates {
  /** @type {Map<string, Uint32Array[]>} */
  #bands = new Map();

  /** Remembers the text and returns true, unless one like it came before. @param {string} text */
  addIfNew(text) {
    const signature = signatureOf(text);
    if (!signature) return true;
    const keys = Array.from({ length: BANDS }, (_, band) => `${band}:${signature.subarray(band * ROWS, (band + 1) * ROWS)}`);
    /** @param {Uint32Array} other */
    const isSimilar = (other) => other.filter((value, at) => value === signature[at]).length > SIMILAR * other.length;
    if (keys.some((key) => this.#bands.get(key)?.some(isSimilar))) return false;
    for (const key of keys) this.#bands.set(key, [...(this.#bands.get(key) ?? []), signature]);
    return true;
  }
}

/** Null for a file too short to compare, such as one that only re-exports. @param {string} text */
function signatureOf(text) {
  const tokens = (text.replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "").match(/[\w$]+|\S/g) ?? []).map(hashOf);
  if (tokens.length < 50) return null;
  const signature = new Uint32Array(BANDS * ROWS).fill(0xffffffff);
  for (let at = 2; at < tokens.length; at++) {
    let value = mix(mix(mix(tokens[at - 2]) ^ tokens[at - 1]) ^ tokens[at]);
    for (let row = 0; row < signature.length; row++) {
      value = mix(value + row);
      if (value < signature[row]) signature[row] = value;
    }
  }
  return signature;
}

/** @param {string} token */
function hashOf(token) {
  let hash = 0;
  for (let at = 0; at < token.length; at++) hash = Math.imul(hash, 131) + token.charCodeAt(at);
  return hash;
}

/** @param {number} value */
function mix(value) {
  const spread = Math.imul(value ^ (value >>> 16), 0x45d9f3b);
  return (spread ^ (spread >>> 15)) >>> 0;
}
