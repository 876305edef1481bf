// The typeset document and its summary. Their HTML is escaped by the server; the page's policy runs no script in it.

const MARGIN = 48; // pixels kept free around the place of the caret

// Fires "locate" and "repair", each with a step of the answer, or at least a span, as its detail.
export class Preview extends EventTarget {
  #pane;
  #body;
  #summary;
  #steps = [];
  #folds = new Map(); // whether each fold that the user has toggled is open

  constructor(pane, body, summary) {
    super();
    this.#pane = pane;
    this.#body = body;
    this.#summary = summary;
    for (const part of [body, summary]) part.addEventListener("click", (event) => this.#clicked(event));
  }

  set stale(isStale) {
    for (const part of [this.#body, this.#summary]) part.classList.toggle("stale", isStale);
  }

  // Forget the folds and the place, for another document.
  reset() {
    this.#folds.clear();
    this.#pane.scrollTop = 0;
  }

  show({ html, summary, steps }, words) {
    const { scrollTop } = this.#pane;
    this.#steps = steps;
    this.#body.innerHTML = html;
    this.#summary.innerHTML = summary;
    this.#summary.querySelector(".headline")?.setAttribute("role", "status");
    this.#restoreFolds();
    for (const link of this.#body.querySelectorAll("a[rel]")) link.target = "_blank";
    for (const evidence of this.#body.querySelectorAll(".evidence")) {
      const actions = Object.assign(document.createElement("div"), { className: "actions" });
      if (steps[evidence.dataset.step - 1].repair) actions.append(button("repair", words.repair));
      actions.append(button("locate", words.locate));
      evidence.append(actions);
    }
    this.#pane.scrollTop = scrollTop;
  }

  // Scroll just enough to show what stands at this offset of a source of this length.
  follow(offset, length) {
    const pane = this.#pane.getBoundingClientRect();
    const [top, bottom] = this.#placeOf(offset, length);
    const margin = Math.min(MARGIN, pane.height / 6);
    if (top < pane.top + margin) this.#pane.scrollTop += top - pane.top - margin;
    else if (bottom > pane.bottom - margin) this.#pane.scrollTop += bottom - pane.bottom + margin;
  }

  // Prose has no place of its own: it is taken to be spread evenly between the formulas around it.
  #placeOf(offset, length) {
    const whole = this.#body.lastElementChild?.getBoundingClientRect();
    if (!whole) return [NaN, NaN];
    let [from, above, to, below] = [0, whole.top, length, whole.bottom];
    for (const element of this.#body.querySelectorAll("[data-span]")) {
      const [start, end] = spanOf(element);
      const box = (element.querySelector(".formula") ?? element).getBoundingClientRect();
      if (start <= offset && offset <= end) return [box.top, box.bottom];
      if (start > offset) {
        [to, below] = [start, box.top];
        break;
      }
      [from, above] = [end, box.bottom];
    }
    const place = above + ((below - above) * (offset - from)) / Math.max(to - from, 1);
    return [place, place];
  }

  // A fold is known by the text of its step, since line numbers and step numbers change with every edit above it.
  #restoreFolds() {
    const counts = new Map();
    for (const fold of [this.#body, this.#summary].flatMap((part) => [...part.querySelectorAll("details")])) {
      const name = this.#steps[fold.querySelector(":scope > .evidence")?.dataset.step - 1]?.key ?? fold.className;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      fold.dataset.key = `${counts.get(name)} ${name}`;
      fold.open = this.#folds.get(fold.dataset.key) ?? fold.open;
    }
  }

  #clicked(event) {
    const fold = event.target.closest("summary")?.parentElement;
    if (fold) return void this.#folds.set(fold.dataset.key, !fold.open);
    const target = event.target.closest(".findings a, .actions button, .formula");
    if (!target || (target.matches(".formula") && !getSelection().isCollapsed)) return;
    event.preventDefault();
    const number = target.closest("[data-step]")?.dataset.step;
    if (target.matches("a")) this.#unfold(number);
    const row = target.closest("[data-span]");
    const detail = this.#steps[number - 1] ?? (row && { span: spanOf(row) });
    if (detail) this.dispatchEvent(new CustomEvent(target.matches(".repair") ? "repair" : "locate", { detail }));
  }

  #unfold(number) {
    const evidence = this.#body.querySelector(`#step-${number}`);
    evidence.parentElement.open = true;
    this.#folds.set(evidence.parentElement.dataset.key, true);
    evidence.scrollIntoView({ block: "nearest" });
  }
}

function spanOf(element) {
  return element.dataset.span.split(" ").map(Number);
}

function button(className, textContent) {
  return Object.assign(document.createElement("button"), { type: "button", className, textContent });
}
