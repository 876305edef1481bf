// Settings and texts in the browser's local storage, which all tabs share, and which can be full or switched off.

const PREFIX = "derive:";
const TEXT = `${PREFIX}text:`;

function read(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function recall(setting) {
  return read(PREFIX + setting);
}

export function remember(setting, value) {
  try {
    localStorage.setItem(PREFIX + setting, value);
  } catch {
    // Only a setting is lost. `Drafts` reports a failure that matters.
  }
}

// Fires "changed", with a name as its detail, when another tab saves a text, and "conflict" when one had to be kept.
export class Drafts extends EventTarget {
  #seen = new Map(); // what storage held when this tab last read or wrote it
  #unsaved = new Map();

  constructor() {
    super();
    addEventListener("storage", ({ key }) => {
      if (key?.startsWith(TEXT)) this.dispatchEvent(new CustomEvent("changed", { detail: key.slice(TEXT.length) }));
    });
  }

  get hasUnsaved() {
    return this.#unsaved.size > 0;
  }

  get names() {
    let keys = [];
    try {
      keys = Object.keys(localStorage).filter((key) => key.startsWith(TEXT));
    } catch {
      // The unsaved texts are then all that there is.
    }
    return [...new Set([...keys.map((key) => key.slice(TEXT.length)), ...this.#unsaved.keys()])].sort();
  }

  load(name) {
    if (this.#unsaved.has(name)) return this.#unsaved.get(name);
    this.#seen.set(name, read(TEXT + name));
    return this.#seen.get(name);
  }

  // A null text removes the entry. Every text that storage has refused so far is tried again.
  save(name, text) {
    this.#unsaved.set(name, text);
    for (const [name, text] of this.#unsaved) {
      try {
        this.#write(name, text);
        this.#unsaved.delete(name);
      } catch {
        // It stays in memory, and `hasUnsaved` says so.
      }
    }
  }

  #write(name, text) {
    const stored = read(TEXT + name);
    if (stored === text) return void this.#seen.set(name, text);
    if (stored && stored !== this.#seen.get(name)) {
      localStorage.setItem(`${TEXT}kept:${Date.now()}`, stored);
      this.#seen.set(name, stored);
      this.dispatchEvent(new Event("conflict"));
    }
    if (text === null) localStorage.removeItem(TEXT + name);
    else localStorage.setItem(TEXT + name, text);
    this.#seen.set(name, text);
  }
}
