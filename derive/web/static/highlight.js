// Colours for the source. They are only a guide: what counts as a formula is decided by the server.

const MARKS = /(?<comment><!--[^]*?-->|^[ \t]*%.*)|(?<heading>^#{1,6} .*)|(?<delimiter>\$\$?|\\[()[\]])|(?<command>\\(?:[A-Za-z]+|.))/gm;
const BRACKETS = /\\[{}()[\]]|\\.|[{}()[\]]/g;
const CLOSERS = { "(": ")", "[": "]", "{": "}", "\\(": "\\)", "\\[": "\\]", "\\{": "\\}" };
const REACH = 5000; // how far a bracket's partner is looked for

// Each range is [start, end, class].
export function colours(text) {
  return [...text.matchAll(MARKS)].map((found) => {
    const kind = Object.keys(found.groups).find((name) => found.groups[name]);
    return [found.index, found.index + found[0].length, kind];
  });
}

// The bracket beside the caret with its partner, or alone and marked if it has none in its paragraph.
export function brackets(text, caret) {
  const start = Math.max(text.lastIndexOf("\n\n", caret - 1), caret - REACH, 0);
  const paragraph = text.slice(start, caret) + text.slice(caret, caret + REACH).split("\n\n")[0];
  const found = [];
  const open = [];
  for (const { 0: sign, index } of paragraph.matchAll(BRACKETS)) {
    const bracket = { sign, start: start + index, end: start + index + sign.length };
    if (sign in CLOSERS) {
      open.push(bracket);
    } else if (Object.values(CLOSERS).includes(sign)) {
      const at = open.findLastIndex((opener) => CLOSERS[opener.sign] === sign);
      if (at >= 0) {
        [bracket.partner] = open.splice(at, 1);
        bracket.partner.partner = bracket;
      }
    } else {
      continue;
    }
    found.push(bracket);
  }
  const near = found.find(({ end }) => end === caret) ?? found.find(({ start }) => start === caret);
  if (!near) return [];
  if (!near.partner) return [[near.start, near.end, "unpaired"]];
  return [near, near.partner].map(({ start, end }) => [start, end, "paired"]);
}
