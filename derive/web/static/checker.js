// Decides when to ask the server for verdicts. Every verdict is the server's.

const KEY_MS = 120; // keys closer than this share one request
const PAUSE_MS = 1500; // after this, the formula under the caret is judged too
const PATIENCE_MS = 800; // after this, a newer draft goes to the spare worker and does not wait for a slow one

export class Checker {
  #ask;
  #show;
  #turn = 0;
  #askedAt = null;
  #next;
  #pause;
  isTyping = false;

  // `ask(isTyping)` promises an answer and never fails. `show(answer)` gets only that of the latest request.
  constructor(ask, show) {
    this.#ask = ask;
    this.#show = show;
  }

  typed() {
    this.isTyping = true;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.settle(), PAUSE_MS);
    this.#next ??= setTimeout(() => this.#check(), KEY_MS);
  }

  // Ask for every verdict. An answer that is still on its way is dropped, as it may be for another document.
  settle() {
    this.isTyping = false;
    this.#turn++;
    clearTimeout(this.#pause);
    this.#check();
  }

  async #check() {
    clearTimeout(this.#next);
    this.#next = null;
    if (this.#askedAt !== null && performance.now() - this.#askedAt < PATIENCE_MS) {
      this.#next = setTimeout(() => this.#check(), KEY_MS / 4);
      return;
    }
    const turn = ++this.#turn;
    const askedAt = (this.#askedAt = performance.now());
    const answer = await this.#ask(this.isTyping);
    if (this.#askedAt === askedAt) this.#askedAt = null;
    if (turn === this.#turn) this.#show(answer);
  }
}
