// The page's own regions, and what each is showing. The server draws them: see agent/workspace.

import { element, showsMessages } from "./chat.js";
import { morph } from "./morph.js";

export const panel = element(`<aside id="ce-workspace" class="ce" aria-label="Workspace" hidden></aside>`);
export const dock = element(`<div id="ce-dock" class="ce"></div>`);
export const dialog = element(`<dialog id="ce-dialog" class="ce" aria-labelledby="ce-model-heading"></dialog>`);
export const toggle = element(`<button id="ce-toggle" type="button" data-command="toggle" hidden>Workspace</button>`);

const RETRY_MS = 2000;
const POLL_MS = 700;
const wide = matchMedia("(min-width: 1000px)");
// Typed text, by case and field, for when its field is drawn again later.
const drafts = new Map();

export const state = { caseId: undefined, view: {}, longest: Infinity };
// Set while the person has come back to a case and done nothing since. It holds the position that they found.
let visit = null;
let open = wide.matches;
let latest = 0;
let timer;

export async function request(path, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/workspace${path}`, options).catch(() => {
    throw new Error("Confidence Engine cannot be reached. Retry once it is running again.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error?.message ?? "Something went wrong. Try again."), { code: error?.code });
}

export function casePath() {
  return `/cases/${encodeURIComponent(state.caseId)}`;
}

export function showCase(caseId) {
  if (caseId === state.caseId) return;
  // A case begun on this page has its first message before it has an address.
  visit = state.caseId === null && showsMessages() ? null : {};
  state.caseId = caseId;
  state.view = JSON.parse(sessionStorage.getItem(`view:${caseId}`)) ?? {};
  panel.replaceChildren();
  dock.replaceChildren();
  if (!caseId) arrange();
  refresh();
}

export function dismissRecap() {
  visit = null;
  refresh();
}

export function look(change) {
  state.view = { ...state.view, ...change };
  sessionStorage.setItem(`view:${state.caseId}`, JSON.stringify(state.view));
  return refresh();
}

// Only the newest request may draw. An older one settles with it, so that its caller can then move the focus.
let drawing;
export function refresh() {
  clearTimeout(timer);
  const mine = ++latest;
  const query = new URLSearchParams(Object.entries(state.view).filter(([, value]) => value !== null));
  if (visit) query.set("back", "true");
  drawing = request(state.caseId ? `${casePath()}?${query}` : "/").then(
    (drawn) => (mine === latest ? draw(drawn) : drawing),
    (error) => {
      if (mine !== latest) return drawing;
      if (error.code === "not_found") draw({ panel: "", dock: "", dialog: "", longest: state.longest });
      else if (error.code !== "signed_out") timer = setTimeout(refresh, RETRY_MS);
    },
  );
  return drawing;
}

function draw(drawn) {
  const focused = document.activeElement;
  const inPanel = panel.contains(focused);
  const inDock = dock.contains(focused);
  const card = focused?.closest("li[tabindex]")?.id;
  const ending = panel.querySelector(".ce-closing")?.className;
  morph(panel, drawn.panel);
  const closing = panel.querySelector(".ce-closing");
  if (closing && closing.className !== ending && !inPanel) closing.scrollIntoView({ block: "nearest" });
  if (visit && (!drawn.recap || (visit.position ??= drawn.position) !== drawn.position)) visit = null;
  morph(dock, visit ? drawn.dock + drawn.recap : drawn.dock);
  if (!dialog.open) morph(dialog, drawn.dialog);
  for (const field of panel.querySelectorAll("input, textarea, select")) {
    const draft = drafts.get(draftKey(field));
    if (draft !== undefined && field.value !== draft) field.value = draft;
  }
  arrange();
  // The button that was pressed may have gone. The keyboard carries on from where it was.
  if (inPanel && !focused.isConnected) {
    (document.getElementById(card) ?? panel.querySelector(".ce-page"))?.focus({ preventScroll: true });
  }
  if (inDock && !focused.isConnected && wide.matches) document.getElementById("chat-input")?.focus();
  state.longest = drawn.longest;
  if (drawn.changing) timer = setTimeout(refresh, POLL_MS);
}

function draftKey(field) {
  return `${state.caseId} ${field.id}`;
}

export function forget(field) {
  drafts.delete(draftKey(field));
  if (field.options) for (const option of field.options) option.selected = option.defaultSelected;
  else field.value = field.defaultValue;
}

// Only the person opens it on a narrow screen, where it covers the chat.
export function setOpen(wanted = !open) {
  open = wanted;
  arrange();
  (open ? panel.querySelector("nav button") : toggle)?.focus();
}

export function coversTheChat() {
  return !panel.hidden && !wide.matches;
}

function arrange() {
  const empty = !panel.firstElementChild;
  panel.hidden = empty || !open;
  toggle.hidden = empty;
  toggle.ariaExpanded = String(!panel.hidden);
  document.body.classList.toggle("ce-open", !panel.hidden);
  document.getElementById("root").inert = coversTheChat();
}

panel.addEventListener("input", (event) => drafts.set(draftKey(event.target), event.target.value));
wide.addEventListener("change", () => {
  open = wide.matches;
  arrange();
});
