// Labelling, from the keyboard or the buttons.
const BEHAVIOURS = ["acknowledge", "clarify", "summarise", "pause", "continue"];
const turns = [...document.querySelectorAll(".turn")];
const status = document.querySelector("#saved");
const unsaved = new Set();
let current;
let saving = Promise.resolve();

const noteOf = (turn) => turn.querySelector("[name=note]");

function select(turn) {
  current?.classList.remove("current");
  current = turn;
  current?.classList.add("current");
}

function moveTo(turn) {
  turn.focus({ preventScroll: true });
  turn.scrollIntoView({ block: "nearest" });
}

// Moves to the nearest wanted turn in a direction, on the next page if this one has none.
async function move(direction, wanted = () => true) {
  const place = turns.indexOf(current);
  const found = (direction === "next" ? turns.slice(place + 1) : turns.slice(0, place).reverse()).find(wanted);
  if (found) return moveTo(found);
  await saving;
  if (!unsaved.size) document.querySelector(`a[rel=${direction}]`)?.click();
}

function save(turn, shouldBe = turn.dataset.shouldBe) {
  turn.dataset.shouldBe = shouldBe;
  for (const button of turn.querySelectorAll("[data-label]")) {
    button.setAttribute("aria-pressed", button.dataset.label === shouldBe);
  }
  const body = JSON.stringify({ behaviour: shouldBe || null, note: noteOf(turn).value });
  unsaved.add(turn);
  report("Saving…");
  // One at a time, so that the last key pressed is the one that stays.
  const mine = (saving = saving.then(async () => {
    const problem = await send(turn.dataset.url, body);
    turn.classList.toggle("failed", Boolean(problem));
    if (problem) return report(`${turn.getAttribute("aria-label")} was not saved. ${problem}`, true);
    unsaved.delete(turn);
    if (saving === mine) report(unsaved.size ? "Some labels are not saved. Label the marked turns again." : "Saved", unsaved.size);
  }));
}

// Gives the reason if it fails.
async function send(url, body) {
  try {
    const response = await fetch(url, { method: "PUT", headers: { "Content-Type": "application/json" }, body });
    return response.ok ? null : ((await response.json()).message ?? response.statusText);
  } catch {
    return "The server did not answer. Label it again to retry.";
  }
}

function report(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("wrong", Boolean(failed));
}

function labelAndMove(behaviour) {
  save(current, behaviour);
  move("next");
}

const KEYS = {
  j: () => move("next"),
  k: () => move("prev"),
  u: () => move("next", (turn) => !turn.dataset.shouldBe),
  r: () => labelAndMove(current.dataset.did),
  x: () => save(current, ""),
  n: () => noteOf(current).focus(),
  d: () => current.querySelector("details").toggleAttribute("open"),
  ...Object.fromEntries(BEHAVIOURS.map((behaviour, index) => [index + 1, () => labelAndMove(behaviour)])),
};

addEventListener("keydown", (event) => {
  if (!current || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, select, textarea")) {
    if (event.target.name === "note" && ["Enter", "Escape"].includes(event.key)) moveTo(current);
    return;
  }
  const key = event.key.toLowerCase();
  // Holding a key down may scroll through turns, but never labels them unread.
  if (!Object.hasOwn(KEYS, key) || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  KEYS[key]();
});

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});

for (const turn of turns) {
  turn.addEventListener("focusin", () => select(turn));
  noteOf(turn).addEventListener("change", () => save(turn));
  turn.addEventListener("click", ({ target }) => {
    const label = target.closest("[data-label]")?.dataset.label;
    if (label) save(turn, label === turn.dataset.shouldBe ? "" : label);
  });
}
select(turns.find((turn) => turn.id && `#${turn.id}` === location.hash) ?? turns[0]);
