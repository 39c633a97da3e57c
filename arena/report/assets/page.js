// What every page shares: the state kept in its address, links that jump within it, and redrawing in place.
"use strict";

const byId = (id) => document.getElementById(id);
const addressFields = () => new URLSearchParams(location.hash.slice(1));

// Changes some of the address's fields, so that reloading and Back find them. An empty one is left out.
function remember(changes) {
  const fields = addressFields();
  for (const [name, value] of Object.entries(changes)) value ? fields.set(name, value) : fields.delete(name);
  history.replaceState(null, "", `#${fields}`);
}

// Like `replaceChildren`, but a node that is still wanted stays, and so do its focus and a click under way.
function redraw(parent, ...wanted) {
  const nodes = wanted.flat().map((node) => (typeof node === "string" ? new Text(node) : node));
  const present = [...parent.childNodes];
  for (const extra of present.slice(nodes.length)) extra.remove();
  nodes.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.nodeType !== Node.ELEMENT_NODE) old.data === node.data || (old.data = node.data);
    else if (!old.isEqualNode(node)) {
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      redraw(old, [...node.childNodes]);
    }
  });
}

// Following such a link in the usual way would wipe the address's fields.
addEventListener("click", (event) => {
  const link = event.target.closest("a.jump");
  if (!link) return;
  event.preventDefault();
  const target = byId(link.hash.slice(1));
  target.focus({ preventScroll: true });
  target.scrollIntoView();
});
