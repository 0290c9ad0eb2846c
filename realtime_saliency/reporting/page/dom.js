// Small helpers. Users' text reaches the page only as text, never as markup.

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/** Set the text of descendants, given by their selectors. */
export function fill(element, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    element.querySelector(selector).textContent = text;
  }
}

/** Keep one child for each item. Children that stay are not moved, so they keep the focus. */
export function reconcile(parent, items, create, update) {
  const wanted = new Set(items);
  const existing = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.item)) existing.set(child.item, child);
    else child.remove();
  }
  for (const item of items) {
    update(existing.get(item) ?? parent.appendChild(Object.assign(create(item), { item })), item);
  }
}

export function childFor(parent, item) {
  return [...parent.children].find((child) => child.item === item);
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

let noticeTimer;

/** Say something at the foot of the window, with a button if there is a way to `undo`. */
export function notify(message, undo) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  if (undo) {
    const button = Object.assign(document.createElement("button"), { textContent: "Undo" });
    button.addEventListener("click", () => {
      notice.replaceChildren();
      undo();
    });
    notice.append(button);
  }
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 12_000);
}
