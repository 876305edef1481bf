// Joins the editor, the stored texts, the checker and the preview to the controls of the page.
// A document is named "draft", or "example:", "exercise:", "file:" or "kept:" and then its own name.
import { Checker } from "./checker.js";
import { Editor } from "./editor.js";
import { History } from "./history.js";
import { Preview } from "./preview.js";
import { Drafts, recall, remember } from "./storage.js";

const LATEX_FILE = /\.(tex|latex|ltx)$/i;

const $ = (id) => document.getElementById(id);
const texts = await (await fetch("/api/texts")).json();
const editor = new Editor($("editor"), $("lines"));
const preview = new Preview($("pane"), $("preview"), $("summary"));
const drafts = new Drafts();
const checker = new Checker(ask, show);
const histories = new Map();
let exercises = {};
let chosen;
let shown = { text: null, steps: [] };
let hasConflict = false;
let isFollowing = false; // the preview has yet to catch up with the caret

const words = () => texts[$("lang").value].words;
const nameWithin = (kind, name = chosen) => (name.startsWith(`${kind}:`) ? name.slice(kind.length + 1) : null);
const exampleText = () => texts[$("lang").value].examples.find(({ name }) => name === nameWithin("example"))?.text;

function say(id, message) {
  Object.assign($(id), { textContent: message ?? "", hidden: !message });
}

// The server

async function call(path, body, type = "application/json") {
  const headers = { "Content-Type": type, "Accept-Language": $("lang").value };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw new Error(words().offline);
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

function draft() {
  const ofFile = nameWithin("file") && (LATEX_FILE.test(chosen) ? "latex" : "markdown");
  return { text: editor.text, syntax: $("syntax").value || ofFile, lang: $("lang").value, exercise: nameWithin("exercise") };
}

async function ask(isTyping) {
  const sent = { ...draft(), ...(isTyping && { caret: editor.caret, shown: shown.steps.map(({ key }) => key) }) };
  try {
    return { ...(await (await call("/api/check", JSON.stringify(sent))).json()), text: sent.text };
  } catch (error) {
    return { error };
  }
}

function show(answer) {
  preview.stale = Boolean(answer.error);
  say("problem", answer.error?.message);
  if (answer.error) return;
  shown = answer;
  preview.show(answer, words());
  if (!checker.isTyping) say("hint", answer.hint);
  if (isFollowing) preview.follow(editor.caret, answer.text.length);
  if (answer.text !== editor.text) return;
  isFollowing = false;
  editor.mark(answer.steps);
}

// Documents

// Each document keeps its own text and history, so that picking one never overwrites another.
function choose(name) {
  chosen = name;
  remember("chosen", name);
  const text = drafts.load(name) ?? exampleText() ?? "";
  if (!histories.has(name)) histories.set(name, new History(text));
  histories.get(name).record(text);
  editor.open(histories.get(name));
  isFollowing = false;
  preview.reset();
  listDocuments();
  showState();
  checker.settle();
}

function listDocuments() {
  const lang = $("lang").value;
  const stored = (kind) => [...new Set([...drafts.names, chosen])].flatMap((name) => nameWithin(kind, name) ?? []);
  const options = (kind, entries) => entries.map(({ name, title }) => new Option(title, `${kind}:${name}`));
  const group = (kind, entries) => {
    const element = Object.assign(document.createElement("optgroup"), { label: words()[`${kind}s`] });
    element.append(...options(kind, entries));
    return entries.length ? [element] : [];
  };
  const kept = (name) => ({ name, title: words().kept.replace("{}", new Date(Number(name)).toLocaleString(lang)) });
  $("picker").replaceChildren(
    new Option(words().draft, "draft"),
    ...options("kept", stored("kept").map(kept)),
    ...group("file", stored("file").map((name) => ({ name, title: name }))),
    ...group("example", texts[lang].examples),
    ...group("exercise", exercises[lang] ?? []),
  );
  $("picker").value = chosen;
}

function showState() {
  $("undo").disabled = !editor.history.canUndo;
  $("redo").disabled = !editor.history.canRedo;
  $("reset").hidden = (exampleText() ?? editor.text) === editor.text;
  say("storage", drafts.hasUnsaved ? words().unsaved : hasConflict && words().conflict);
}

function translate() {
  document.documentElement.lang = $("lang").value;
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = words()[element.dataset.text];
  for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = words()[element.dataset.label];
  $("editor").placeholder = words().placeholder;
}

// Files

function offerFile(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function openFile() {
  const [file] = $("file").files;
  const response = await call(`/api/open?${new URLSearchParams({ name: file.name })}`, file, "application/octet-stream");
  const { name, text } = await response.json();
  choose(`file:${name}`);
  editor.replaceAll(text);
}

function saveFile() {
  const extension = $("syntax").value === "latex" || /^\s*\\documentclass/m.test(editor.text) ? "tex" : "md";
  offerFile(new Blob([editor.text]), nameWithin("file") ?? `${chosen.replace(":", "-")}.${extension}`);
}

async function downloadReport() {
  const name = `report.${$("format").value}`;
  offerFile(await (await call(`/api/${name}`, JSON.stringify(draft()))).blob(), name);
}

// Runs a job that needs the server, with its button disabled meanwhile.
async function busy(button, job) {
  button.disabled = true;
  await job().catch((error) => say("problem", error.message));
  button.disabled = false;
}

// Events

editor.addEventListener("edit", ({ detail: isKeystroke }) => {
  // An untouched example is not stored, so that it follows the language.
  drafts.save(chosen, editor.text === (exampleText() ?? "") ? null : editor.text);
  showState();
  isFollowing = true;
  if (isKeystroke) checker.typed();
  else checker.settle();
});
editor.addEventListener("move", () => {
  if (shown.text !== editor.text) return;
  preview.follow(editor.caret, editor.text.length);
  const [start, end] = shown.unfinished ?? [0, 0];
  if (checker.isTyping && (editor.caret <= start || editor.caret > end)) checker.settle();
});
$("editor").addEventListener("blur", () => checker.isTyping && shown.provisional && checker.settle());

// The offsets of an answer belong to the text that was sent.
preview.addEventListener("locate", ({ detail }) => shown.text === editor.text && editor.goTo(detail.span[0]));
preview.addEventListener("repair", ({ detail: { repair } }) => shown.text === editor.text && editor.replace(repair.span, repair.latex));

drafts.addEventListener("changed", ({ detail: name }) => {
  if (name === chosen) editor.replaceAll(drafts.load(name) ?? exampleText() ?? "");
  listDocuments();
});
drafts.addEventListener("conflict", () => {
  hasConflict = true;
  listDocuments();
});
addEventListener("beforeunload", (event) => drafts.hasUnsaved && event.preventDefault());
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const undo = () => editor.travel("undo");
  const redo = () => editor.travel("redo");
  const action = { z: event.shiftKey ? redo : undo, y: event.ctrlKey && redo, s: saveFile }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

$("picker").addEventListener("change", () => {
  hasConflict = false;
  choose($("picker").value);
});
$("reset").addEventListener("click", () => editor.replaceAll(exampleText()));
$("undo").addEventListener("click", () => editor.travel("undo"));
$("redo").addEventListener("click", () => editor.travel("redo"));
$("open").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => busy($("open"), openFile).then(() => ($("file").value = "")));
$("save").addEventListener("click", saveFile);
$("download").addEventListener("click", () => busy($("download"), downloadReport));
$("syntax").addEventListener("change", () => checker.settle());
$("lang").addEventListener("change", () => {
  translate();
  choose(chosen);
});

// Start

$("lang").value = navigator.languages.map((tag) => tag.slice(0, 2)).find((lang) => lang in texts) ?? "en";
for (const id of ["syntax", "lang", "format"]) {
  $(id).value = recall(id) ?? $(id).value;
  $(id).addEventListener("change", () => remember(id, $(id).value));
}
translate();
choose(recall("chosen") ?? `example:${texts.en.examples[0].name}`);
$("controls").disabled = false;
try {
  exercises = await (await call("/api/exercises")).json();
  listDocuments();
} catch (error) {
  say("problem", error.message);
}
