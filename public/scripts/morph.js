// Updates a region in place, so that focus, scrolling, open folds and typed text all outlive an update.

export function morph(region, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const time of template.content.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  }
  morphChildren(region, template.content);
}

function morphChildren(parent, wanted) {
  const keyed = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  const unkeyed = [...parent.childNodes].filter((child) => !child.id);
  const pairs = [...wanted.childNodes].map((fresh) => {
    if (fresh.id) return [keyed.get(fresh.id), fresh];
    const index = unkeyed.findIndex((old) => alike(old, fresh));
    return [index < 0 ? undefined : unkeyed.splice(index, 1)[0], fresh];
  });
  const kept = new Set(pairs.map(([old]) => old));
  for (const child of [...parent.childNodes]) if (!kept.has(child)) child.remove();

  let next = parent.firstChild;
  for (const [old, fresh] of pairs) {
    if (old) morphNode(old, fresh);
    // Moving a node blurs it, so the others are moved around the one that holds the focus.
    if (old && (old === next || old.contains(document.activeElement))) next = old.nextSibling;
    else parent.insertBefore(old ?? fresh, next);
  }
}

// A button is never reused for another action, or a second press of Enter would take that one.
function alike(old, fresh) {
  return old.nodeName === fresh.nodeName && old.dataset?.body === fresh.dataset?.body;
}

function morphNode(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}
