// A text area over a coloured copy of its lines, which also carries the line numbers and the verdicts.
// Offsets count UTF-16 units, as the DOM does.
import { brackets, colours } from "./highlight.js";
import { History, difference } from "./history.js";

const GRAVEST_FIRST = ["wrong", "slip", "unchecked", "carried", "tested", "proved", "given"];
const UNDERLINED = GRAVEST_FIRST.slice(0, 3);
const KEYSTROKE = /^(insert(Text|LineBreak|CompositionText)|deleteContent)/;

// Fires "edit", whose detail says whether it was a keystroke, and "move" when only the caret has moved.
export class Editor extends EventTarget {
  #area;
  #lines;
  #steps = [];
  #painted = []; // a description of each line as it is now drawn
  #caret = 0;
  history = new History("");

  constructor(area, lines) {
    super();
    this.#area = area;
    this.#lines = lines;
    area.addEventListener("input", ({ inputType = "" }) => {
      const isKeystroke = KEYSTROKE.test(inputType);
      this.#changed(() => this.history.record(area.value, isKeystroke ? inputType : null), isKeystroke);
    });
    area.addEventListener("beforeinput", (event) => {
      if (!event.inputType.startsWith("history")) return;
      event.preventDefault();
      this.travel(event.inputType === "historyUndo" ? "undo" : "redo");
    });
    document.addEventListener("selectionchange", () => {
      if (this.caret === this.#caret) return;
      this.#paint();
      this.dispatchEvent(new Event("move"));
    });
  }

  get text() {
    return this.#area.value;
  }

  get caret() {
    return this.#area.selectionEnd;
  }

  // Show another document.
  open(history) {
    this.history = history;
    this.#area.value = history.text;
    this.#area.setSelectionRange(0, 0);
    this.#area.readOnly = false;
    this.mark([]);
  }

  // `direction` is "undo" or "redo".
  travel(direction) {
    this.#changed(() => this.history[direction]());
    this.#reveal();
  }

  // One edit that can be undone.
  replaceAll(text) {
    this.#changed(() => this.history.record(text));
  }

  replace([start, end], text) {
    this.replaceAll(this.text.slice(0, start) + text + this.text.slice(end));
    this.goTo(start + text.length);
  }

  // Nothing is selected, since the next key would erase it.
  goTo(offset) {
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(offset, offset);
    this.#reveal().animate({ backgroundColor: ["#8db8f780", "transparent"] }, 900);
  }

  // Each step has a span, a tone and a sign.
  mark(steps) {
    this.#steps = steps;
    this.#paint();
  }

  #reveal() {
    const line = this.#lines.children[this.text.slice(0, this.caret).split("\n").length - 1];
    line.scrollIntoView({ block: "nearest" });
    return line;
  }

  // Marks outside the edit move with their text, so that they do not blink while the next verdicts are awaited.
  #changed(updateHistory, isKeystroke = false) {
    const before = this.history.text;
    updateHistory();
    const after = this.history.text;
    if (after === before) return;
    const { start, oldEnd, newEnd } = difference(before, after);
    if (this.text !== after) {
      this.#area.value = after;
      this.#area.setSelectionRange(newEnd, newEnd);
    }
    const moved = (step) => ({ ...step, span: step.span.map((offset) => offset + newEnd - oldEnd) });
    this.mark(this.#steps.flatMap((step) => (step.span[1] < start ? step : step.span[0] > oldEnd ? moved(step) : [])));
    this.dispatchEvent(new CustomEvent("edit", { detail: isKeystroke }));
  }

  // Only the lines that look different are drawn again.
  #paint() {
    this.#caret = this.caret;
    const lines = describeLines(this.text, this.caret, this.#steps);
    const wanted = lines.map((line) => JSON.stringify(line));
    const { start, oldEnd, newEnd } = difference(this.#painted, wanted);
    const elements = [...this.#lines.children];
    const fresh = document.createDocumentFragment();
    for (const line of lines.slice(start, newEnd)) fresh.append(drawLine(line));
    elements.slice(start, oldEnd).forEach((element) => element.remove());
    this.#lines.insertBefore(fresh, elements[oldEnd] ?? null);
    this.#painted = wanted;
    this.#area.scrollTop = 0; // the sheet scrolls, never the text area within it
  }
}

function describeLines(text, caret, steps) {
  const lines = text.split("\n").map((text) => ({ text, ranges: [] }));
  const starts = [0];
  for (const line of lines) starts.push(starts.at(-1) + line.text.length + 1);
  const underlines = steps.filter(({ tone }) => UNDERLINED.includes(tone)).map(({ span, tone }) => [...span, `fault ${tone}`]);
  for (const [start, end, name] of [...colours(text), ...brackets(text, caret), ...underlines]) {
    for (let row = rowOf(starts, start); row < lines.length && starts[row] < end; row++) {
      lines[row].ranges.push([Math.max(start - starts[row], 0), Math.min(end - starts[row], lines[row].text.length), name]);
    }
  }
  const gravestLast = steps.toSorted((a, b) => GRAVEST_FIRST.indexOf(b.tone) - GRAVEST_FIRST.indexOf(a.tone));
  for (const { span, tone, sign } of gravestLast) Object.assign(lines[rowOf(starts, span[0])] ?? {}, { tone, sign });
  return lines;
}

function rowOf(starts, offset) {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

function drawLine({ text, ranges, tone, sign }) {
  const line = document.createElement("div");
  if (tone) Object.assign(line, { className: tone }).dataset.sign = sign;
  const cuts = [...new Set([0, text.length, ...ranges.flatMap(([start, end]) => [start, end])])].sort((a, b) => a - b);
  for (let at = 1; at < cuts.length; at++) {
    const textContent = text.slice(cuts[at - 1], cuts[at]);
    const className = ranges.flatMap(([start, end, name]) => (start < cuts[at] && cuts[at] <= end ? name : [])).join(" ");
    line.append(className ? Object.assign(document.createElement("span"), { className, textContent }) : textContent);
  }
  return line;
}
