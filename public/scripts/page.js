// Joins the workspace to the chat, and carries out what its buttons and forms ask for.

import * as chat from "./chat.js";
import {
  casePath, coversTheChat, dialog, dismissRecap, dock, forget, look, panel, refresh, request, setOpen, showCase, state,
  toggle,
} from "./regions.js";

const notice = chat.element(`<p id="ce-notice" class="ce-notice" role="alert"></p>`);
const problem = chat.element(`<p id="ce-problem" class="ce-notice" role="alert"></p>`);
const inFlight = new Set();

const commands = {
  toggle: () => setOpen(),
  close: () => setOpen(false),
  "show-chat": () => coversTheChat() && setOpen(false),
  "dismiss-recap": dismissRecap,
  "choose-model": () => dialog.showModal(),
  "model-chosen": () => {
    dialog.close();
    refresh();
  },
};

function report(source, message) {
  problem.textContent = message;
  (dialog.open ? dialog : document.body).append(problem);
  problem.classList.toggle("ce-beside", panel.contains(source));
}

// Resolves to the change of view that the server asks for, or to false if it refused.
// A second press while the first is under way does nothing.
async function post(source, fields = {}) {
  const { post: path, body = "{}" } = source.dataset;
  const sent = [path.startsWith("/") ? path : `${casePath()}/${path}`, { ...JSON.parse(body), ...fields }];
  const key = JSON.stringify(sent);
  if (inFlight.has(key)) return false;
  inFlight.add(key);
  try {
    return (await request(...sent)) ?? {};
  } catch (error) {
    // That one comes after the words are saved, and has a recovery card of its own.
    if (error.code === "unexpected_state" && !coversTheChat()) return {};
    report(source, error.message);
    return false;
  } finally {
    inFlight.delete(key);
    refresh();
  }
}

function moveFocus({ focus, reveal }) {
  const target = document.getElementById(focus ?? reveal);
  if (!target || (focus === "chat-input" && matchMedia("(pointer: coarse)").matches)) return;
  if (focus) (target.matches("form") ? fieldsOf(target)[0] : target).focus();
  if (target.matches("h3")) target.closest("section").scrollIntoView({ block: reveal ? "nearest" : "start" });
}

async function press(button) {
  const asked = { ...button.dataset };
  if (button.type === "reset") fieldsOf(button.form).forEach(forget);
  if (asked.then) {
    const change = await post(button);
    if (!change) return;
    await look({ ...JSON.parse(asked.then), ...change });
  } else if (asked.post) post(button);
  if (asked.view) await look(JSON.parse(asked.view));
  commands[asked.command]?.();
  moveFocus(asked);
}

function fieldsOf(form) {
  return [...form.querySelectorAll("textarea, select, input:not([type=radio])")];
}

// A field is emptied only once its words are saved, and not if more has been typed since.
async function submit(form) {
  const asked = { ...form.dataset };
  const typed = fieldsOf(form).map((field) => [field, field.value]);
  const given = [...new FormData(form)].filter(([name, value]) => value.trim() || !("optional" in form.elements[name].dataset));
  if (!(await post(form, Object.fromEntries(given)))) return;
  for (const [field, words] of typed) if (field.value === words) forget(field);
  const stayed = form.contains(document.activeElement) || (!form.isConnected && panel.contains(document.activeElement));
  if (asked.then) await look(JSON.parse(asked.then));
  commands[asked.command]?.();
  if (stayed) moveFocus(asked);
}

function refusal(words) {
  const length = [...words].length;
  const count = (number) => number.toLocaleString("en-GB");
  if (length > state.longest) {
    return `That message has ${count(length)} characters, and the limit is ${count(state.longest)}. Send it in shorter parts.`;
  }
  return words.trim() || chat.holdsAFile() ? "" : "That message is empty. Write a few words and send it again.";
}

document.addEventListener("click", (event) => {
  problem.remove();
  const button = event.target.closest(".ce button, #ce-toggle");
  if (button && button.type !== "submit" && button.ariaDisabled !== "true") press(button);
});
document.addEventListener("submit", (event) => {
  if (!event.target.closest(".ce")) return;
  event.preventDefault();
  submit(event.target);
});
document.addEventListener("input", (event) => {
  problem.remove();
  if (event.isTrusted) notice.textContent = "";
});
panel.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    const cancel = event.target.form?.querySelector("[type=reset]");
    (cancel ?? panel.querySelector(".ce-back") ?? panel.querySelector("#ce-close")).click();
  }
  if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

chat.followSystemTheme();
// Too long a message is refused here too, since one of megabytes would break the connection before it was read.
chat.beforeSending((words) => !(notice.textContent = refusal(words)));
chat.onSignal((news) => {
  if (news.refusal) {
    notice.textContent = news.refusal;
    // A refused first message brings the welcome screen back, with a new box.
    setTimeout(() => chat.giveBack(news.words), 50);
  }
  if (news.caseId) chat.showInAddress(news.caseId);
  showCase(chat.caseInAddress());
  refresh();
});
document.body.append(panel, dialog);
chat.furnish({ dock, notice, toggle }, () => showCase(chat.caseInAddress()));
