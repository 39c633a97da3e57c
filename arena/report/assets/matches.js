// The list of replays. The address holds its filters, its order and its length, and the page follows it.
"use strict";

const PAGE = 50;

function matchRow({ id, bots, scores, winners, forfeits, faults, margin, rounds, fault_count }) {
  const seatCell = (seat) => {
    const own = faults.filter(([at]) => at === seat).length;
    return html(
      "td",
      { class: classes({ text: true, won: winners.includes(seat) }) },
      botLink(bots[seat]),
      " ",
      html("span", { class: "score" }, signed(scores[seat])),
      own > 0 && [" ", html("span", { class: "tag fault" }, counted(own, "fault"))],
      forfeits.includes(seat) && [" ", html("span", { class: "tag bad" }, "forfeited")],
    );
  };
  const link = { href: pageLink("replay.html", { match: id }), class: "id", "aria-label": `Watch match ${id.slice(0, 8)}` };
  return html(
    "tr",
    {},
    html("th", { scope: "row", class: "text" }, html("a", link, id.slice(0, 8))),
    SEATS.map(seatCell),
    html("td", { "data-label": "Margin" }, `${margin}`.replace("-", "−")),
    html("td", { "data-label": "Rounds" }, `${rounds}`),
    html("td", { class: fault_count > 0 && "bad" }, `${fault_count}`),
  );
}

// Sets a dropdown, or leaves it at its first choice if it has no such one.
function choose(id, value) {
  const select = byId(id);
  select.value = value ?? "";
  select.selectedIndex = Math.max(select.selectedIndex, 0);
  return select.value;
}

let latest;

async function showMatches() {
  const fields = (latest = addressFields());
  const named = fields.get("bot");
  const bot = CATALOGUE.bots.find(({ name, page }) => named === name || named === page);
  choose("bot", bot?.name);
  const kind = choose("fault", fields.get("fault"));
  byId("faulted").checked = Boolean(kind || fields.get("faulted"));
  const fault = kind || (byId("faulted").checked ? "any" : "");
  const count = Math.max(parseInt(fields.get("show"), 10) || 0, PAGE);

  let found = { matches: [], listed: 0 };
  let words = `There is no bot called ${named}.`;
  if (bot || !named) {
    try {
      found = await searchMatches({ bot, fault, order: choose("order", fields.get("order")), count });
      words = counted(found.total, "match", "matches");
      if (found.listed < found.total) words += `, of which ${found.listed.toLocaleString("en")} can be watched here`;
    } catch {
      words = "The list could not be loaded. Reload to try again.";
    }
  }
  if (fields !== latest) return;
  byId("count").textContent = words;
  byId("whose").hidden = !bot;
  redraw(byId("list"), found.matches.map(matchRow));
  byId("more").hidden = found.matches.length < count || count >= found.listed;
}

byId("bot").append(...CATALOGUE.bots.map(({ name }) => new Option(name, name)));
byId("filters").addEventListener("change", ({ target }) => {
  if (target.id === "faulted") remember({ faulted: target.checked && 1, fault: "", show: "" });
  else remember({ [target.id]: target.value, show: "" });
  showMatches();
});
byId("more").addEventListener("click", () => {
  remember({ show: byId("list").rows.length + PAGE });
  showMatches();
});
addEventListener("hashchange", showMatches);
showMatches();
