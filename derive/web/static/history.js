// Undo and redo for one document. The browser's own history is lost whenever a script sets the text.

const LONGEST = 300;
const BURST_MS = 1000;

// Where two texts differ: from `start` up to `oldEnd` in the first, and up to `newEnd` in the second.
export function difference(before, after) {
  const shared = Math.min(before.length, after.length);
  let start = 0;
  let tail = 0;
  while (start < shared && before[start] === after[start]) start++;
  while (start + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, oldEnd: before.length - tail, newEnd: after.length - tail };
}

export class History {
  #past = [];
  #future = [];
  #last = { kind: null, time: 0 };

  constructor(text) {
    this.text = text;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  // Edits of the same `kind` in quick succession are undone together. One with no kind always stands alone.
  record(text, kind = null) {
    if (text === this.text) return;
    const time = performance.now();
    if (kind === null || kind !== this.#last.kind || time - this.#last.time > BURST_MS) this.#past.push(this.text);
    if (this.#past.length > LONGEST) this.#past.shift();
    this.#future = [];
    this.#last = { kind, time };
    this.text = text;
  }

  undo() {
    this.#move(this.#past, this.#future);
  }

  redo() {
    this.#move(this.#future, this.#past);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.text);
    this.text = from.pop();
    this.#last = { kind: null, time: 0 };
  }
}
