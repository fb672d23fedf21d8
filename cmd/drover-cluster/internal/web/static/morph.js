// @ts-check
// Brings a page up to date in place, so that focus, selection, scrolling and typed text survive.

/**
 * Makes the children of `shown` like those of `fresh`, which it takes apart. An element with
 * an id only ever stands for the element of that id.
 * @param {Element} shown
 * @param {Element} fresh
 */
export function morph(shown, fresh) {
  const wanted = new Set(Array.from(fresh.children, (child) => child.id));
  /** @type {Map<string, Element>} */
  const named = new Map();
  for (const child of Array.from(shown.children)) {
    if (child.id && wanted.has(child.id)) named.set(child.id, child);
    else if (child.id) child.remove();
  }

  let at = shown.firstChild;
  /** Removes what stands before a node, since to move the node itself would take its focus.
   * @param {Node | null} node */
  const dropUntil = (node) => {
    while (at && at !== node) {
      const dropped = at;
      at = at.nextSibling;
      dropped.remove();
    }
  };
  for (const next of Array.from(fresh.childNodes)) {
    const old = idOf(next) ? named.get(idOf(next)) : at && !idOf(at) && at.nodeName === next.nodeName ? at : null;
    if (old?.parentNode === shown) {
      dropUntil(old);
      at = old.nextSibling;
      update(old, next);
    } else {
      shown.insertBefore(next, at);
    }
  }
  dropUntil(null);
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");

/**
 * @param {Node} old
 * @param {Node} next
 */
function update(old, next) {
  if (old.isEqualNode(next)) return;
  if (!(old instanceof Element && next instanceof Element)) {
    old.nodeValue = next.nodeValue;
    return;
  }
  if (old.getAttribute("role") === "alert") return; // the script fills it
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (pagesOwn.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morph(old, next);
}

/** The attributes that the user or the script sets, and the server does not. */
const pagesOwn = new Set(["open", "aria-busy"]);
