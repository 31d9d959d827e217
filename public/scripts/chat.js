// All that the workspace knows of Chainlit's page.

const LABELS = {
  "#chat-input": "Your message",
  "#chat-submit": "Send message",
  "#upload-button, #upload-button-loading": "Attach a file",
  "#attachments button": "Remove this file",
  "#stop-button": "Stop",
  "#new-chat-button": "New case",
  "#search-chats-button": "Search your cases",
  "#sidebar-trigger-button": "Show or hide your cases",
  "#thread-options": "Rename or delete this case",
  "#theme-toggle": "Theme",
  ".positive-feedback-on, .positive-feedback-off": "Helpful",
  ".negative-feedback-on, .negative-feedback-off": "Not helpful",
  ".ai-message button:has(.lucide-copy)": "Copy",
  "button:has(> .lucide-arrow-down)": "Go to the latest message",
};

export function element(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

const welcome = element(`<div id="ce-welcome"><h1>What are you trying to decide?</h1>
  <p>Describe it in your own words. I’ll ask one question at a time, and keep an honest record of what you know,
  what you’re guessing and what is still unknown.</p></div>`);
const review = element(`<a id="ce-review" href="/review/">Review</a>`);

export function caseInAddress() {
  const id = location.pathname.match(/^\/thread\/([^/]+)/)?.[1];
  return id ? decodeURIComponent(id) : null;
}

export function showsMessages() {
  return document.querySelector(".step") !== null;
}

export function holdsAFile() {
  return document.getElementById("attachments") !== null;
}

// Chainlit does this from its list of cases, which a phone does not mount, and a reload there would lose the case.
export function showInAddress(caseId) {
  if (location.pathname !== "/") return;
  history.pushState(history.state, "", `/thread/${encodeURIComponent(caseId)}`);
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
}

// React owns the page and may redraw any of it, so our parts are put back after every change.
export function furnish({ dock, notice, toggle }, onChange) {
  const root = document.getElementById("root");
  const place = () => {
    const tools = document.querySelector("#header > :last-child");
    if (tools && !tools.contains(review)) tools.prepend(review);
    if (tools && tools.lastChild !== toggle) tools.append(toggle);
    const composer = document.getElementById("message-composer");
    if (composer && composer.previousSibling !== notice) composer.before(notice);
    const start = document.getElementById("welcome-screen");
    if (start && !start.contains(welcome)) notice.before(welcome);
    const messages = document.querySelector(".step")?.parentElement;
    const column = start ?? messages;
    if (column && column.lastChild !== dock) column.append(dock);
    if (messages) {
      messages.role = "log";
      followTheEnd(messages);
    }
    for (const [selector, label] of Object.entries(LABELS)) {
      for (const control of root.querySelectorAll(selector)) if (control.ariaLabel !== label) control.ariaLabel = label;
    }
    onChange();
  };
  // Send becomes Stop by a change of id alone.
  new MutationObserver(place).observe(root, { childList: true, subtree: true, attributeFilter: ["id"] });
  place();
}

// Chainlit scrolls for a new message, but not when what follows it grows or the column narrows.
const followed = new WeakSet();
function followTheEnd(column) {
  if (followed.has(column)) return;
  followed.add(column);
  const scroller = column.parentElement;
  let following = true;
  let top = 0;
  scroller.addEventListener("scroll", () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
    following = atEnd || (following && scroller.scrollTop >= top);
    top = scroller.scrollTop;
  });
  const sizes = new ResizeObserver(() => {
    if (following) scroller.scrollTop = scroller.scrollHeight;
    requestAnimationFrame(() => fitRecap(scroller));
  });
  sizes.observe(column);
  sizes.observe(scroller);
}

// The recap gets the room that is left once the pending question and its buttons are in view.
const RECAP_MARGIN = 44;
function fitRecap(scroller) {
  const recap = document.getElementById("ce-recap");
  if (!recap) return;
  const dock = recap.parentElement;
  const reply = [...scroller.querySelectorAll(".ai-message")].at(-1);
  // A confirmation or an offer has no heading, and is the reply's last paragraph.
  const question = reply?.querySelector("h3") ?? reply?.querySelector(".prose > :last-child") ?? dock;
  const taken = recap.getBoundingClientRect().top - question.getBoundingClientRect().top;
  dock.style.setProperty("--ce-room", `${Math.floor(scroller.clientHeight - taken - RECAP_MARGIN)}px`);
}

// `allow` sees the text before Chainlit clears the box, and can keep it there.
export function beforeSending(allow) {
  const check = (event) => {
    if (allow(document.getElementById("chat-input").value)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const sends = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;
  addEventListener("keydown", (event) => event.target.id === "chat-input" && sends(event) && check(event), true);
  addEventListener("click", (event) => event.target.closest?.("#chat-submit") && check(event), true);
}

export function giveBack(words) {
  const box = document.getElementById("chat-input");
  if (!box || !words) return;
  // React notices a value only if it is set through the browser's own setter.
  const { set } = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
  set.call(box, box.value ? `${words}\n${box.value}` : words);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export function onSignal(listener) {
  addEventListener("message", (event) => {
    const news = event.source === window && event.data?.confidence;
    if (!news) return;
    if (news.deleted && [null, news.deleted].includes(caseInAddress())) location.assign("/");
    else listener(news);
  });
}

// Chainlit's config can name only light or dark as the first theme.
export function followSystemTheme() {
  if (!localStorage.getItem("vite-ui-theme")) localStorage.setItem("vite-ui-theme", "system");
}
