// Keeps a served page up to date: it fetches itself again, and redraws what has changed.
"use strict";

{
  const SECONDS = 3;
  let last = "";
  let paused = false;

  async function update() {
    if (byId("list")) return showMatches();
    const response = await fetch(location.pathname, { cache: "no-cache", redirect: "manual" });
    if (!response.ok) throw new Error(response.status);
    const text = await response.text();
    if (text === last || isInUse()) return;
    last = text;
    const fresh = new DOMParser().parseFromString(text, "text/html");
    if (typeof arrangeTables === "function") arrangeTables(fresh);
    redraw(byId("main"), [...fresh.getElementById("main").childNodes]);
  }

  // A button must not come to mean another row's bot while it is about to be pressed.
  const isInUse = () => Boolean(document.querySelector("td form:is(:focus-within, :hover)")) || !getSelection().isCollapsed;

  async function keepUpdating() {
    if (!paused && !document.hidden) {
      const state = await update().then(() => "This page updates itself.", () => "This page can't be updated just now.");
      if (!paused) redraw(byId("update-state"), state);
    }
    setTimeout(keepUpdating, 1000 * SECONDS);
  }

  byId("pause").addEventListener("click", () => {
    paused = !paused;
    byId("pause").textContent = paused ? "Resume updates" : "Pause updates";
    byId("update-state").textContent = paused ? "Updates are paused." : "";
  });
  // A replay never changes, and neither does the answer to a form.
  if (!document.querySelector("#loaded, #signin, main > [role=alert]")) {
    byId("updates").hidden = false;
    setTimeout(keepUpdating, 1000);
  }
}
